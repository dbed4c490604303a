"""From matrices to SPR, NRA, OA and ARE. The metric card states the definitions."""

DEFAULT_TOLERANCE = 0.05
