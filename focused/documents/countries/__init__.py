"""Which country is a page from? Names, evidence and the verdict, for every country."""
