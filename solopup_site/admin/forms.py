from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import Truncator, capfirst, normalize_newlines
from django.utils.translation import gettext_lazy as _

from ledger.models import Project
from memory.meaning import Term, spell_terms
from memory.models import Kind, Revision, Scope, Statement
from review.models import Candidate
from review.proposals import in_words

LONGEST_TEXT = 20_000


class Words(forms.CharField):
    def __init__(self, *, rows: int, **options: Any) -> None:
        super().__init__(max_length=LONGEST_TEXT, widget=forms.Textarea({"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return normalize_newlines(super().to_python(value) or "")  # browsers send CRLF


class ProjectChoice(forms.ModelChoiceField):  # type: ignore[type-arg]
    def __init__(self, **options: Any) -> None:
        super().__init__(Project.objects.prefetch_related("locations").order_by("name"), **options)

    def label_from_instance(self, obj: Any) -> str:
        """Two projects can have one name."""
        return " · ".join([obj.name, *map(str, obj.locations.all()[:1])])


class StatementForm(forms.Form):
    text = Words(label=_("What to remember"), rows=3)
    kind = forms.ChoiceField(label=_("Kind"), choices=lambda: [(kind.value, capfirst(kind.label)) for kind in Kind])
    expires = forms.DateField(
        label=_("Valid through"), required=False, widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    )
    conditions = Words(label=_("Only when"), rows=2, required=False, help_text=_("One a line. All must hold."))
    exceptions = Words(label=_("Except"), rows=2, required=False, help_text=_("One a line. Any one excludes."))
    detail = Words(label=_("Detail"), rows=2, required=False, help_text=_("Found by search, not put in briefings."))

    def __init__(self, data: Any, statement: Statement | None = None, **initial: Any) -> None:
        self.statement = statement or Revision(kind=Kind.PREFERENCE)
        initial |= {name: getattr(self.statement, name) for name in ("text", "kind", "expires", "detail")}
        initial |= {name: "\n".join(self._spell(name)) for name in ("conditions", "exceptions")}
        super().__init__(data, initial=initial)
        self.fields["text"].widget.attrs["autofocus"] = True

    def clean_expires(self) -> Any:
        day = self.cleaned_data["expires"]
        if day and day != self.statement.expires and not timezone.localdate() <= day < day.max:
            raise forms.ValidationError(_("Choose today or a later day."))
        return day

    def clean_conditions(self) -> list[Term]:
        return self._read_terms("conditions")

    def clean_exceptions(self) -> list[Term]:
        return self._read_terms("exceptions")

    def _spell(self, name: str) -> dict[str, Term]:
        return {" ".join(spell_terms([term]).split()): term for term in getattr(self.statement, name)}

    def _read_terms(self, name: str) -> list[Term]:
        """A line that was left alone keeps its dimension."""
        known = self._spell(name)
        lines = dict.fromkeys(filter(None, map(str.strip, self.cleaned_data[name].split("\n"))))
        return [known.get(line) or in_words([line])[0] for line in lines]


class AddForm(StatementForm):
    project = ProjectChoice(label=_("Applies to"), required=False, empty_label=_("All projects"))
    private = forms.BooleanField(label=_("Private: never put it in a briefing"), required=False)
    field_order = ["text", "project"]


class ReviseForm(StatementForm):
    seen = forms.IntegerField(widget=forms.HiddenInput)


class ReplacedChoice(forms.ModelChoiceField):  # type: ignore[type-arg]
    widget = forms.RadioSelect

    def label_from_instance(self, obj: Any) -> str:
        return Truncator(obj.text).chars(200)


class AmendForm(StatementForm):
    scope = forms.ChoiceField(label=_("Applies to"))
    replaces = ReplacedChoice(
        None,
        label=_("It replaces"),
        required=False,
        blank=True,
        empty_label=_("Nothing: keep what is already remembered"),
        error_messages={"invalid_choice": _("That memory has changed in the meantime. Choose again.")},
    )
    field_order = ["text", "replaces", "scope"]

    def __init__(self, data: Any, candidate: Candidate, replaceable: QuerySet[Revision]) -> None:
        replaces = candidate.replaces and candidate.replaces.memory.current_id
        super().__init__(data, candidate, scope=candidate.scope, replaces=replaces)
        own = [(Scope.PROJECT, candidate.project.name)] if candidate.project else []
        self.fields["scope"].choices = [*own, (Scope.GLOBAL, _("All projects"))]  # type: ignore[attr-defined]
        self.fields["replaces"].queryset = replaceable  # type: ignore[attr-defined]

    def changes(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value != getattr(self.statement, name)}


class MoveForm(forms.Form):
    project = ProjectChoice(label=_("Applies to"), required=False, empty_label=_("All projects"))


class MergeForm(forms.Form):
    into = ProjectChoice(label=_("Merge it into"), empty_label=_("Choose a project"))

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.fields["into"].queryset = self.fields["into"].queryset.exclude(pk=project.pk)  # type: ignore[attr-defined]


class RenameForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=200)


class FolderForm(forms.Form):
    folder = forms.CharField(label=_("Folder"), max_length=4096)


class MessageForm(forms.Form):
    message = Words(label=_("Your first message in a new conversation"), rows=2, required=False)
