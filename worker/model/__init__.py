"""The model reader: its clients, and the questions that go through them."""
