"""What an originator may know of the live models."""

from dataclasses import fields

from domain.access import Act, Caller
from domain.features import Values
from domain.shape import shape
from service.context import Context
from service.versions import live_versions


@shape
class LiveModel:
    name: str
    model_version: str
    features: dict[str, Values]
    needs_applicant_ref: bool


def live_models(context: Context, caller: Caller) -> list[LiveModel]:
    """What to send. It tells nothing of how a model scores."""
    if not caller.may(Act.READ_VERSIONS):
        caller.require(Act.DECIDE)
    return [
        LiveModel(
            name=version.name,
            model_version=version_id,
            features={each.name: _values_of(each) for each in version.features},
            needs_applicant_ref=version.policy.holdout is not None,
        )
        for version_id, version in live_versions(context).items()
    ]


def _values_of(feature: Values) -> Values:
    return Values(**{each.name: getattr(feature, each.name) for each in fields(Values)})
