"""A page on which whatever must not be seen is red, and ways to count colours in its captures."""

from PIL import ImageColor

GREEN, MARK = "#00c000", "#c2185b"
RED = "background: red; color: red; border: 0"
PUBLIC = f'<div id="public" style="width: 100px; height: 60px; background: {GREEN}"></div>'
PRIVATE = f"""
    <input type="password" value="hunter22" style="{RED}"><input autocomplete="cc-number" style="{RED}">
    <p data-tabhand-sensitive style="{RED}">Balance <b style="position: fixed; right: 9px; bottom: 9px; {RED}">9</b></p>
    <p data-tabhand-omit style="{RED}">Left out</p>
    <p>Card <span style="{RED}">4111 1111 1111 1111</span></p>
    <div><template shadowrootmode="closed"><input type="password" style="{RED}"></template></div>
    <p>Shown</p>{PUBLIC}"""


def share(image, colour):
    wanted = ImageColor.getrgb(colour)
    counts = image.getcolors(image.width * image.height)
    near = sum(n for n, pixel in counts if all(abs(a - b) < 40 for a, b in zip(pixel, wanted, strict=True)))
    return near / (image.width * image.height)


def pixels(image, colour):
    return share(image, colour) * image.width * image.height
