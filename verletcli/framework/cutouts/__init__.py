"""Pictures as bodies: solids, jellies and shards that carry their piece of the picture."""
