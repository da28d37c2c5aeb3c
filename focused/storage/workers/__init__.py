"""Many workers, one crawl: joining it, and merging what each has written."""
