"""Human languages: the catalogues of the bot's own wording, and the parsing of a question with their keywords."""
