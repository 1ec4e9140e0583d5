"""What the stages need besides cases and models."""

from dataclasses import dataclass, field

from ehrqa.answer.site import SiteText
from ehrqa.clinical.sensitive import SensitiveTerms
from ehrqa.config import Settings
from ehrqa.evidence.examples import Example, ExamplePool


@dataclass(repr=False)
class Materials:
    settings: Settings
    templates: dict[str, str]
    examples: list[Example] = field(default_factory=list)
    example_cases: list[str] = field(default_factory=list)  # content digests
    given_answers: dict[str, dict[str, str]] = field(default_factory=dict)  # by case, sentence id
    sensitive: SensitiveTerms | None = None
    vocabulary: str = ""  # the text of the site's file
    site: SiteText | None = None

    def example_pool(self) -> ExamplePool:
        return ExamplePool(self.examples, self.settings.examples, self.settings.seed)
