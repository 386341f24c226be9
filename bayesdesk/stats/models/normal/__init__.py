"""Normal data in one group or two. docs/methods/means.md explains the method."""
