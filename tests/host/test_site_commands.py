import json
import stat


def test_sites_are_allowed_listed_and_forgotten(user):
    user.cli("site", "allow", "Shop.example/basket", "--level", "act", "--from", "file:pay.csv")
    user.cli("site", "deny", "http://localhost:*")
    assert [line.split() for line in user.cli("site", "list").stdout.splitlines()] == [
        ["https://shop.example", "act", "always"],
        ["https://shop.example", "data", "from", "file:pay.csv", "always"],
        ["http://localhost:*", "blocked", "always"],
    ]
    user.cli("site", "forget", "shop.example")
    assert [grant["kind"] for grant in json.loads(user.cli("site", "list", "--json").stdout)] == ["deny"]
    assert "bad_origin" in user.cli("site", "deny", "chrome://x", check=False).stderr


def test_a_secret_is_kept_in_one_private_file_and_removed_whole(user):
    def holders(value):
        return [file for file in user.home.root.rglob("*") if file.is_file() and value in file.read_bytes()]

    for value in ("first-value", "second-value\r\n"):
        user.cli("secret", "set", "pin", "--site", "shop.example", stdin=value)
    (file,) = holders(b"-value")
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (b"second-value", 0o600)
    assert user.cli("secret", "list").stdout.split() == ["pin", "https://shop.example"]
    user.cli("secret", "remove", "pin")
    assert not holders(b"-value")
