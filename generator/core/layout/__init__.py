"""From a spec to a scene: axes, value labels and occluding patches."""
