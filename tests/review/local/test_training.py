from review.local.classifier import FAMILIES, KINDS, LASTING, WordModel
from review.local.passages import read_message
from review.local.training.examples import load_examples, make_lessons
from review.local.training.words import fit_words


def test_every_example_is_well_formed():
    for example in load_examples():
        assert example.family in FAMILIES, example
        assert bool(example.spans) == (example.family in LASTING), example
        assert not example.spans or (example.kind in KINDS and example.scope in ("project", "global")), example


def test_a_word_model_learns_from_the_examples():
    model = WordModel(fit_words(make_lessons(load_examples()[::8])))
    rule, task = (model(read_message(text).passages[0]) for text in ("From now on we always use tabs", "fix this bug"))
    assert rule.passage > 0 > task.passage
