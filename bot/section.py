from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A table of the config file. A misspelt setting is an error, not a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True)
