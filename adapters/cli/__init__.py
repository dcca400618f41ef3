"""The `lendglass` command. Commands import what is heavy as they run, so that help is quick."""
