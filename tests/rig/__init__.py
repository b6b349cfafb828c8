"""What the tests share: a real browser with a real host, loopback sites, and a scripted model."""
