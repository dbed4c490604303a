"""Decides whether a reply gives a gold answer, offline. No part of a reply is ever run as code."""
