"""Search over crawls and the web: queries, ranking, professions, the query log and accounts."""
