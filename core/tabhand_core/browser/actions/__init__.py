"""`app_interact`: the host runs each step through one chain and decides; the page senses and acts."""
