def test_go_arrives(agent, site):
    assert site.origin in agent.go(site.page("<h1>Hello</h1>"))
