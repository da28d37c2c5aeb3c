"""Which forms search something? The classifier, its training, and the filling of those it finds."""
