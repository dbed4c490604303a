"""The backend for servers that speak OpenAI's chat protocol."""
