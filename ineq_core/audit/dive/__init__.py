"""The deep dive: who gained and who lost in one comparison. docs/deep-dive.md explains it."""
