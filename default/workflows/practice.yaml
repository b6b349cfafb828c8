description: Looks up a plot on the practice site, and joins its waiting list.
url: '{{site}}/'
parameters:
  site: ''  # with none, Tabhand serves the practice site itself
  name: Test Gardener
  email: gardener@example.com
steps:
- action: click
  target: {role: link, name: Plots}
  expect: {url: '{{site}}/plots', text: Yearly rent}
- action: read
  into: plots
  after: Plots 1 to 12 of
- action: click
  target: {role: link, name: Waiting list}
  expect: {url: '{{site}}/'}
- action: fill
  target: {role: textbox, name: Name}
  value: '{{name}}'
- action: fill
  target: {role: textbox, name: Email}
  value: '{{email}}'
- action: select
  target: {role: select, name: Plot size}
  value: Small
- action: click
  target: {role: button, name: Join the waiting list}
  expect: {url: '{{site}}/joined', text: You are on the list}
- action: read
  into: place
  after: You are number
  before: .
format: 1
