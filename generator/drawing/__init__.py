"""Drawing primitives that the suites share: scenes, text, colours and PNG output."""
