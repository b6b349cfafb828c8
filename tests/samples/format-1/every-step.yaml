description: Order seeds for tomorrow, and keep the stock list
url: https://shop.example/orders/new
patience: 20.0
parameters:
  plant: Rødkål
  postcode: '0150'
  country: 'NO'
  day: '{{today+1:%d/%m/%Y}}'
steps:
- action: read
  into: voucher
  after: Your voucher is
  before: .
- action: fill
  target:
    role: textbox
    name: Postcode
    group: Delivery address
  value: '{{postcode}}'
- action: select
  target:
    role: select
    name: Countries
  value:
  - '{{country}}'
  - SE
- action: set_checked
  target:
    role: checkbox
    name: Add
    context: '{{*}}{{plant}}{{*}}'
  value: 'true'
- action: type
  target:
    role: textbox
    name: Note
  value: |-
    For {{day}}, with {{voucher}}.
    {{{{braces}} stay.
- action: fill
  target:
    role: textbox
    name: Account key
    frames:
    - origin: https://pay.example
      name: Payment
  value: '{{secret:shop}}'
- action: upload
  target:
    role: file
    name: Plan
  value: attachments/plan.pdf
- action: drag
  target:
    name: Beans
  to:
    name: Basket
  expect:
    changed: true
- action: click
  target:
    role: button
    name: Place order
  expect:
    text: Order now?
    dialog: confirm
- action: dialog
  value: accept
  expect:
    url: https://shop.example/orders/{{#}}
    text: Thank you
- action: open
  value: https://stock.example/?plant={{plant}}
- action: wait
  value: In stock
- action: extract
  target:
    role: table
    name: Stock
  value: work/stock.csv
  to:
    role: link
    name: Next
- action: switch
  value: '1'
- action: evaluate
  value: return `{{plant}}`
  site: https://shop.example
format: 1
