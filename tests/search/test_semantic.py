"""Recall by meaning: with a toy model for how it behaves, and the real one for what it finds."""

import json
import os
import random
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_memory_protocol import StorageError, Workspace, fetch_model
from ai_memory_protocol.operations.semantic import load_model, model_status
from ai_memory_protocol.search import detached
from ai_memory_protocol.search.semantic import (
    background,
    choice,
    installed,
    resident,
    vectors,
    worker,
)
from ai_memory_protocol.search.semantic.store import Store
from support import add, commit, memory, recalled, run

QUESTION = "login credentials"


@pytest.fixture
def filled(workspace):
    add(workspace, "Passwords are hashed", id="HASHED", body="With argon2id.")
    add(workspace, "Invoices go out monthly", id="MONTHLY", body="Finance checks them.")
    return workspace


@pytest.fixture
def embedded(filled, model):
    filled.embed()
    return filled


@pytest.fixture
def no_worker(monkeypatch):
    monkeypatch.setattr(background, "claim", lambda *_: False)


@pytest.mark.slow
def test_the_real_model_finds_a_paraphrase_with_and_without_the_encoder(filled):
    if not installed.has_runtime():
        pytest.skip("needs the semantic extra")
    add(filled, "認証にはトークンを使う", id="JAPANESE")
    question = "how do we protect login credentials?"
    assert recalled(filled, question) == []
    fetched = memory("model", "fetch", code=None)
    if "Cannot download" in fetched.stderr:
        pytest.skip("the model cannot be downloaded here")
    for prepare in (load_model, resident.unload):
        prepare()
        assert recalled(filled, question)[0] == "HASHED"
        assert recalled(filled, "Why does Saturn have rings?") == []
        assert recalled(filled, "認証") == ["JAPANESE"]


def test_meaning_can_be_skipped_once_or_switched_off(embedded):
    assert "(meaning)" in memory("recall", QUESTION, "--explain").stdout
    assert "No memories found" in memory("recall", QUESTION, "--keywords-only").stdout
    assert "No memories found" in memory("recall", "saturn").stdout
    memory("model", "off")
    assert recalled(embedded, QUESTION) == []
    assert model_status().state == "off"


def test_a_recall_loads_neither_numpy_nor_the_encoder_nor_the_hub_client(embedded):
    script = (
        "import sys; from ai_memory_protocol import Workspace;"
        f"print(Workspace().recall({QUESTION!r}).hits[0].memory.id, *sys.modules)"
    )
    found, *modules = run(sys.executable, "-c", script).stdout.split()
    assert found == "HASHED"
    assert not {"numpy", "onnxruntime", "huggingface_hub", "socket", "subprocess"} & set(modules)


def test_a_word_outside_the_vocabulary_is_the_sum_of_its_pieces(embedded):
    car = add(embedded, "The automobile")
    embedded.embed()
    assert car in recalled(embedded, "bill carpool")
    assert car not in recalled(embedded, "bill")


def test_a_new_memory_is_found_by_its_words_at_once_and_by_meaning_soon(embedded, wait_for):
    new = add(embedded, "The automobile payment")
    first = embedded.recall("automobile payment").hits[0]
    assert (first.memory.id, first.weak) == (new, False)
    wait_for(lambda: recalled(embedded, "vehicle") == [new])


def test_a_memory_without_a_vector_is_not_outranked_for_that(embedded, no_worker):
    new = add(embedded, "Refund a payment")
    assert recalled(embedded, "refund payment") == [new, "MONTHLY"]


def test_a_large_backlog_is_announced_and_not_waited_for(embedded, no_worker):
    embedded.import_records(
        {"type": "fact", "title": f"Car {n}", "tags": ["topic:x"]} for n in range(60)
    )
    answer = embedded.recall("vehicle")
    assert answer.hits == ()
    assert "60 memories" in answer.warnings[0].message


def test_a_clone_and_a_past_revision_use_the_vectors_already_made(
    embedded, repo, root, tmp_path, no_worker
):
    revision = commit()
    with Workspace(shutil.copytree(root, tmp_path / "clone")) as clone:
        assert recalled(clone, QUESTION) == ["HASHED"]
    embedded.update("HASHED", title="The car")
    assert recalled(embedded, QUESTION) == []
    assert recalled(embedded, QUESTION, as_of=revision) == ["HASHED"]


def test_a_period_lifts_what_only_meaning_finds(embedded):
    old = add(embedded, "A secret", fields={"created_at": "2020-05-01"})
    embedded.embed()
    assert recalled(embedded, f"{QUESTION} in May 2020")[0] == old
    assert recalled(embedded, f"{QUESTION} this week")[0] == "HASHED"


def test_meaning_respects_filters_and_successors(embedded):
    assert recalled(embedded, QUESTION, type="dec") == []
    successor = add(embedded, "Single sign-on", links={"supersedes": "HASHED"})
    embedded.deprecate("MONTHLY")
    embedded.embed()
    assert recalled(embedded, QUESTION) == [successor]
    assert recalled(embedded, "bill") == []


@pytest.mark.parametrize("file", ["model.onnx", "tokenizer.json", "words.sqlite3", "../model.json"])
@pytest.mark.parametrize("damage", ["cut short", "overwritten"])
def test_a_damaged_model_gives_keywords_and_one_warning_until_it_is_fetched_again(
    embedded, model, mirror, file, damage
):
    size = (model / file).stat().st_size
    (model / file).write_bytes(b"x" * (size if damage == "overwritten" else size // 2))
    load_model()
    resident.unload()
    done = memory("recall", "passwords")
    assert "HASHED" in done.stdout
    (warning,) = done.stderr.splitlines()
    assert "memory model fetch" in warning
    fetch_model(mirror=str(mirror))
    assert recalled(embedded, QUESTION) == ["HASHED"]


def test_one_changed_weight_is_noticed_before_it_makes_a_vector(embedded, model, wait_for):
    weights = bytearray((model / "model.onnx").read_bytes())
    weights[len(weights) // 2] ^= 1
    (model / "model.onnx").write_bytes(weights)
    add(embedded, "The car")
    wait_for(lambda: embedded.recall("car").warnings)
    assert "is damaged" in embedded.recall("car").warnings[0].message


def test_doctor_notices_damage_that_no_recall_has_met(embedded, model):
    words = model / "words.sqlite3"
    words.write_bytes(bytes(words.stat().st_size))
    assert "is damaged" in memory("doctor", code=None).stdout


def test_damaged_vectors_are_made_again(embedded, model, wait_for):
    (model / "vectors.sqlite3").write_bytes(b"junk" * 999)
    assert recalled(embedded, "passwords") == ["HASHED"]
    wait_for(lambda: recalled(embedded, QUESTION) == ["HASHED"])


def test_a_write_has_its_memory_embedded_before_any_recall(embedded, model, wait_for):
    memory("add", "fact", "The automobile", "--tags", "topic:x", "--id", "NEW")
    wait_for(lambda: not list(model.glob("embedding-*")))
    assert recalled(embedded, "vehicle") == ["NEW"]


def test_an_included_workspace_is_found_by_meaning(filled, root, tmp_path, model, wait_for):
    with Workspace.init(tmp_path / "other") as other:
        (Path(other.root) / "memory/facts.rst").write_text(".. fact:: The car\n   :id: THEIRS\n")
    with (root / "conf.py").open("a") as conf:
        conf.write(f"memory_includes = [{other.root!r}]\n")
    wait_for(lambda: recalled(filled, "vehicle") == ["THEIRS"])


def test_a_dead_workers_claim_lapses(filled, model, wait_for):
    assert background.claim(installed.active())
    assert not background.claim(installed.active())
    os.utime(background.claim_file(installed.active()), (0, 0))
    wait_for(lambda: recalled(filled, QUESTION) == ["HASHED"])


def test_several_checkouts_share_one_worker_and_each_text_is_embedded_once(
    filled, root, tmp_path, model, monkeypatch
):
    from ai_memory_protocol.search.semantic.encoder import Encoder

    workers, titles, encode = [], [], Encoder.memory

    def note_and_encode(encoder, each):
        titles.append(each.title)
        return encode(encoder, each)

    monkeypatch.setattr(detached, "start", lambda *arguments: workers.append(arguments))
    monkeypatch.setattr(Encoder, "memory", note_and_encode)
    checkouts = [shutil.copytree(root, tmp_path / f"checkout{number}") for number in range(5)]
    for number, checkout in enumerate(checkouts):
        with Workspace(checkout) as opened:
            add(opened, f"Car {number}", id="OWN")
    shutil.rmtree(checkouts.pop(0))
    worker.run(installed.active())
    assert len(workers) == 1
    shared = ["Invoices go out monthly", "Passwords are hashed"]
    assert sorted(titles) == ["Car 1", "Car 2", "Car 3", "Car 4", *shared]
    assert not list(model.glob("embedding-*"))
    with Workspace(checkouts[-1]) as opened:
        assert recalled(opened, "vehicle") == ["OWN"]


def test_the_store_that_all_projects_share_holds_no_word_of_a_memory(workspace, model, no_worker):
    with closing(sqlite3.connect(model / "vectors.sqlite3")) as earlier, earlier:
        earlier.execute("CREATE TABLE words (word TEXT PRIMARY KEY, length REAL, vector BLOB)")
        earlier.execute("INSERT INTO words VALUES ('quokka', 1.5, ?)", [bytes(384)])
    workspace.add("pref", "Mine", tags="topic:x", body="xyzzyplugh", personal=True)
    workspace.embed()
    with Store(installed.active()) as store:
        assert len(store.words(["quokka", "xyzzyplugh", "unseen"])) == 2
    stored = (model / "vectors.sqlite3").read_bytes()
    assert b"xyzzyplugh" not in stored
    assert b"quokka" not in stored


@pytest.fixture
def app_data(embedded, model, tmp_path, monkeypatch):
    """Windows' folder as an earlier version left it, with a model beside personal memories."""
    shared = shutil.copytree(model.parent, tmp_path / "Local/ai-memory-protocol")
    (shared / "everywhere").mkdir()
    monkeypatch.delenv("MEMORY_MODELS")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("LOCALAPPDATA", str(shared.parent))
    return shared.parent


def test_a_model_moves_out_of_the_personal_memories_folder(embedded, app_data):
    assert recalled(embedded, QUESTION) == ["HASHED"]
    assert choice.models_folder() == str(app_data / "ai-memory-protocol-models")
    assert os.listdir(app_data / "ai-memory-protocol") == ["everywhere"]


def test_a_model_that_cannot_be_moved_keeps_working(embedded, app_data, monkeypatch):
    rename = os.rename

    def refuse_the_choice(source, target):
        if source.endswith(choice.CHOICE):
            raise PermissionError(13, "The file is being used by another process")
        rename(source, target)

    monkeypatch.setattr(os, "rename", refuse_the_choice)
    assert recalled(embedded, QUESTION) == ["HASHED"]
    assert choice.models_folder() == str(app_data / "ai-memory-protocol")


def test_a_model_of_the_last_release_gives_keywords_and_one_line(filled, mirror):
    (chosen := Path(choice.choice_file())).parent.mkdir()
    chosen.write_text(json.dumps({"preset": "multilingual"}))
    done = memory("recall", "passwords")
    assert "HASHED" in done.stdout
    (warning,) = done.stderr.splitlines()
    assert "memory model fetch multilingual" in warning
    assert model_status()[:2] == ("unusable", "multilingual")


def test_a_failed_fetch_leaves_the_model_in_use(embedded, mirror, tmp_path):
    assert "config.json" in memory("model", "fetch", "--from", "nowhere", code=1).stderr
    broken = shutil.copytree(mirror, tmp_path / "broken")
    for weights in broken.rglob("model.safetensors"):
        weights.write_bytes(weights.read_bytes()[:999])
    with pytest.raises(StorageError, match="is damaged"):
        fetch_model(mirror=str(broken))
    assert recalled(embedded, QUESTION) == ["HASHED"]


def test_each_model_has_vectors_of_its_own(embedded, mirror, no_worker):
    fetch_model("multilingual", mirror=str(mirror))
    assert recalled(embedded, QUESTION) == []
    embedded.embed()
    assert recalled(embedded, QUESTION) == ["HASHED"]


@given(
    st.lists(st.binary(min_size=384, max_size=384), max_size=5), st.integers().map(random.Random)
)
@settings(max_examples=20)
def test_counting_signs_in_bulk_equals_counting_them_one_by_one(others, chance):
    vector = [chance.choice((-1, 1)) * size for size in chance.sample(range(100, 999), 384)]
    large = sorted(range(384), key=lambda at: abs(vector[at]))[192:]
    expected = [sum((vector[at] > 0) != (other[at] >= 128) for at in large) for other in others]
    distances = vectors.sign_distances(vector, b"".join(map(vectors.signs, others)))
    assert list(distances) == expected
    assert [expected[at] for at in vectors.in_rising_order(distances)] == sorted(expected)


def test_the_status_gives_the_size_and_the_remedy(mirror, monkeypatch):
    status = model_status()
    assert (status.state, status.remedy) == ("not_fetched", "memory model fetch")
    assert f"{status.download_megabytes} MB" in status.message
    fetch_model(mirror=str(mirror))
    assert (model_status().state, model_status().remedy) == ("ready", "")
    monkeypatch.setattr(installed, "has_runtime", lambda: False)
    assert model_status().state == "no_extra"
    assert "[semantic]" in model_status().remedy
