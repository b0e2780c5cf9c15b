"""How a programme's courses are linked. No link or cell rests on a small group of students."""

from bot.conversation.charts.heat import heat_map
from bot.conversation.charts.links import course_links, link_graph

__all__ = ["course_links", "heat_map", "link_graph"]
