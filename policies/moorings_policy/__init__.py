"""CrossGuard rules about lifecycle. They judge resources, so they suit any Pulumi program."""
