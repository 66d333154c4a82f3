"""The code and the state behind a player: to tell when it has changed, and to send it elsewhere."""
