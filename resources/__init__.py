"""Icons, the style sheet and the worked examples, installed as `bayesdesk_resources`."""
