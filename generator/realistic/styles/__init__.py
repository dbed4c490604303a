"""A figure's style: the table of styles, their fonts, and the media that an image passes through."""
