"""How a figure looks: styles, fonts, and the media that it passes through."""
