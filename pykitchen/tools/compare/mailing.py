"""Points the Mail entry and the Mail step at the sink."""

from pykitchen.model.definitions import Job, Part
from pykitchen.tools.compare.editing import Draft, child, fill, names
from pykitchen.tools.compare.mail_sink import MailSink

_FIELD = "pykitchen_compare_"


def point(draft: Draft, part: Part, sink: MailSink) -> None:
    values = {"server": "127.0.0.1", "port": str(sink.port), "auth_user": sink.user, "auth_password": sink.password}
    fill(draft[part], {"use_auth": "Y", "use_secure_auth": "N"})
    if isinstance(draft.definition, Job):
        fill(draft[part], values)
    else:
        _give_as_fields(draft, part, values)


def _give_as_fields(draft: Draft, part: Part, values: dict[str, str]) -> None:
    """The step reads its server from fields. A step that adds them takes its name, so that all rows still arrive."""
    sending = f"{part.name} (sending)"
    cleaning = f"{part.name} (sent)"
    fill(draft[part], {"name": sending} | {tag: _FIELD + tag for tag in values})
    handlings = draft.root.findall("step_error_handling/error")
    handlings = [each for each in handlings if names(each.find("source_step"), part.name)]
    for handling in handlings:
        child(handling, "source_step").text = sending
    for hop in draft.hops(source=part.name):
        is_for_errors = any(names(each.find("target_step"), hop.findtext("to") or "") for each in handlings)
        child(hop, "from").text = sending if is_for_errors else cleaning
    constants = [{"name": _FIELD + tag, "type": "String", "nullif": value} for tag, value in values.items()]
    draft.add_step(part.name, "Constant", {"fields": {"field": constants}})
    removed = [{"name": _FIELD + tag} for tag in values]
    dealing = "Y" if part.distributes else "N"
    draft.add_step(cleaning, "SelectValues", {"distribute": dealing, "fields": {"remove": removed}})
    draft.add_hop(part.name, sending)
    draft.add_hop(sending, cleaning)
