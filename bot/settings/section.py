from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A table of the config file, as in config.toml.example. A misspelt setting is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)
