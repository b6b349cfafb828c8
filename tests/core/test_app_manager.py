"""The page manager, on a virtual clock."""

from collections import defaultdict
from contextlib import ExitStack

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tabhand_core.apps import reclaim
from tabhand_core.apps.lifecycle import Phase
from tabhand_core.apps.manager import Manager
from tabhand_core.apps.page import OFFSCREEN, Key
from tabhand_core.failure import Failure

MINUTE = 60
START, RELEASE = ["ACQUIRE", "PREPARE", "MOUNT", "FEED"], ["VOID", "CANCEL", "TEAR_DOWN", "CLOSE", "LET_GO"]


def key(view, session="s"):
    return Key(str(session), "server", "ui://page", str(view))


class World:
    def __init__(self):
        self.now, self.effects = 0, defaultdict(list)
        self.manager = Manager(lambda: self.now, self.perform, lambda session: None)

    def perform(self, effect, instance):
        self.effects[instance].append(effect.name)

    def run(self, key, *, retained=False, document="panel"):
        instance = self.manager.start(key, document)
        self.finish_leaving()
        self.manager.prepared(instance, retained=retained)
        self.manager.initialized(instance)
        return instance

    def finish_leaving(self):
        for instance in list(self.manager.instances.values()):
            self.manager.torn_down(instance)

    def wait(self, seconds):
        """As the host does: it sleeps until each deadline that the manager names."""
        end = self.now + seconds
        while (deadline := self.manager.next_deadline()) <= end:
            self.now = max(self.now, deadline)
            self.tick()
            assert self.manager.next_deadline() > self.now, "the host would spin"
        self.now = end

    def tick(self):
        self.manager.tick()

    def live(self):
        return {key.view for key, page in self.manager.pages.items() if page.instance}


@pytest.fixture
def world():
    return World()


def test_a_hidden_page_goes_after_five_minutes_unless_it_is_busy(world):
    hidden, busy, _ = (world.run(key(view)) for view in ("hidden", "busy", "shown"))
    world.manager.anchor("panel", frozenset([key("shown")]))
    with world.manager.busy(busy):
        world.wait(5 * MINUTE - 1)
        assert world.live() == {"hidden", "busy", "shown"}
        world.wait(60 * MINUTE)
        assert world.live() == {"busy", "shown"}
    world.wait(0)
    assert world.live() == {"shown"}
    assert world.effects[hidden] == START + RELEASE


def test_above_four_retained_pages_the_longest_idle_go_after_thirty_minutes(world):
    pages = []
    for view in range(6):
        pages.append(world.run(key(view), retained=True))
        world.wait(MINUTE)
    world.manager.worked(pages[0])
    world.wait(25 * MINUTE - 1)
    assert len(world.live()) == 6
    world.wait(1)
    assert world.live() == set("02345")
    world.wait(1000 * MINUTE)
    assert world.live() == set("0345")


def test_only_new_results_that_say_so_count_as_activity(world):
    instance, work = world.run(key(1), retained=True), {"_meta": {"zcode/activity": True}}
    results = [{"n": 1}, work | {"n": 1}, {"n": 2}, work | {"n": 1}, work | {"isError": True}, work | {"n": 2}]
    active = []
    for result in results:
        world.wait(1)
        world.manager.answered(instance, result)
        active.append(instance.page.active_at)
    assert active == [0, 2, 2, 2, 2, 6]


def test_the_limits_are_64_pages_and_30_sessions(world):
    for view in range(64):
        world.run(key(view, view % 30), retained=view != 7)
    with pytest.raises(Failure, match="no_room"):
        world.run(key("new", 30))
    world.run(key("new", 0), retained=True)
    assert "7" not in world.live()
    with pytest.raises(Failure, match="no_room"):
        world.run(key("newer", 0))
    assert len(world.live()) == 64


def test_a_page_has_fifteen_seconds_for_its_handshake(world):
    world.manager.prepared(instance := world.manager.start(key(1), "panel"), retained=False)
    world.wait(14.9)
    assert instance.phase is Phase.GREETING
    world.wait(0.2)
    world.manager.initialized(instance)
    assert (instance.phase, instance.page.rest, instance.page.reason) == (Phase.GONE, "unusable", "no_handshake")


def test_widget_state_outlasts_reclaiming_but_not_a_retry(world):
    page = world.run(key(1)).page
    page.widget_state = {"count": 3}
    world.wait(10 * MINUTE)
    world.manager.anchor("panel", frozenset([key(1)]))
    assert not world.live(), "showing its history does not revive it"
    assert world.run(key(1)).page.widget_state == {"count": 3}
    world.manager.retry(key(1), "panel")
    assert page.widget_state is None


MOST_PAGES, MOST_SESSIONS, FREELY = 5, 3, 2
LIMITS = {"MOST_LIVE_PAGES": MOST_PAGES, "MOST_SESSIONS": MOST_SESSIONS, "RETAINED_FREELY": FREELY}
keys = st.builds(key, st.integers(0, 2), st.integers(0, 3))
panels = st.sampled_from(["left", "right"])
picks = st.integers(0, 1_000)


class Pages(RuleBasedStateMachine, World):
    """With small limits, so that they are reached. It keeps its own account of what is shown and when it worked."""

    def __init__(self):
        RuleBasedStateMachine.__init__(self)
        World.__init__(self)
        self.calls, self.anchors, self.seen, self.active = [], {}, {}, {}
        self.patch = pytest.MonkeyPatch()
        for name, value in LIMITS.items():
            self.patch.setattr(reclaim, name, value)

    def running(self):
        return {page.instance for page in self.manager.pages.values() if page.instance}

    def is_shown(self, instance):
        return instance.page.key in self.anchors.get(instance.document, ())

    def idle(self, *, retained):
        live = (each for each in self.running() if each.phase is Phase.LIVE and each.page.retained == retained)
        return {each for each in live if not self.is_shown(each) and not any(each is busy for busy, _ in self.calls)}

    def touch(self, *keys):
        for each in keys:
            self.seen[each] = self.active[each] = self.now

    def pick(self, number):
        """Mostly a current instance, and sometimes one that is long gone."""
        among = list(self.manager.instances.values()) if number % 4 and self.manager.instances else list(self.effects)
        return among[number % len(among)]

    def note_shown(self):
        self.touch(*(each.page.key for each in self.running() if self.is_shown(each)))

    def tick(self):
        self.note_shown()
        before, ordinary, kept = self.running(), self.idle(retained=False), self.idle(retained=True)
        live = {each for each in before if each.phase is Phase.LIVE}
        retained = sum(each.page.retained for each in before)
        self.manager.tick()
        gone = live - self.running()
        assert gone <= ordinary | kept, "a shown or busy page was reclaimed"
        assert gone & ordinary == {each for each in ordinary if self.now >= self.seen[each.page.key] + 5 * MINUTE}
        stale = sorted(at for each in kept if self.now >= (at := self.active[each.page.key]) + 30 * MINUTE)
        assert sorted(self.active[each.page.key] for each in gone & kept) == stale[: max(0, retained - FREELY)]

    @rule(
        key=keys, document=st.sampled_from(["left", "right", OFFSCREEN]), retained=st.sampled_from([None, False, True])
    )
    def result(self, key, document, retained):
        before, spare, sessions = self.running(), self.idle(retained=False), {k.session for k in self.manager.pages}
        had_room = self.manager.has_room(key.session)
        try:
            instance = self.manager.start(key, document)
        except Failure:
            assert self.running() == before, "a refusal cost a page"
            blocked = {each.page.key.session for each in before - spare}
            no_session = key.session not in sessions and len(blocked) == MOST_SESSIONS
            assert no_session or (len(before) == MOST_PAGES and not spare)
            return
        evicted = before - self.running()
        assert evicted <= spare and not (had_room and evicted)
        if evicted and key.session in sessions:
            assert len(before) == MOST_PAGES
            assert [self.seen[each.page.key] for each in evicted] == [min(self.seen[each.page.key] for each in spare)]
        self.touch(key)
        if retained is not None:
            self.finish_leaving()
            self.manager.prepared(instance, retained=retained)
            self.manager.initialized(instance)

    @initialize(kinds=st.lists(st.sampled_from([True, True, False]), min_size=3, max_size=MOST_PAGES))
    def begin_with_pages_of_different_ages(self, kinds):
        for number, retained in enumerate(kinds):
            self.result(key(number % 3, number // 3), "left", retained)
            self.wait(1)

    @rule(key=keys, panel=panels, action=st.sampled_from(["bring", "retry"]))
    def user_opens(self, key, panel, action):
        try:
            assert getattr(self.manager, action)(key, panel).document == panel
        except Failure as failure:
            assert failure.code == "no_room"
        else:
            self.touch(key)

    @rule(panel=panels, shown=st.frozensets(keys, max_size=3))
    def show(self, panel, shown):
        resting = [page for page in self.manager.pages.values() if not page.instance and page.rest != "suspended"]
        self.anchors[panel] = shown
        self.manager.anchor(panel, shown)
        assert not any(page.instance for page in resting), "history revived a page"

    @rule(document=st.sampled_from(["left", "right", OFFSCREEN]))
    def close(self, document):
        kept = [each.page for each in self.running() if each.document == document and each.page.retained]
        self.anchors.pop(document, None)
        self.manager.document_closed(document)
        assert not any(each.document == document for each in self.manager.instances.values())
        assert document == OFFSCREEN or all(page.instance.document == OFFSCREEN for page in kept)

    @precondition(lambda self: self.effects)
    @rule(number=picks, event=st.sampled_from(["prepared", "initialized", "torn_down", "broke", "worked"]))
    def message(self, number, event):
        instance, before = self.pick(number), self.running()
        arguments = {"prepared": {"retained": number % 2 == 0}, "broke": {"reason": "crashed"}}.get(event, {})
        getattr(self.manager, event)(instance, **arguments)
        assert before - {instance} <= self.running() <= before, "a message touched another instance"
        if event == "worked" and instance in before:
            self.active[instance.page.key] = self.now

    @precondition(lambda self: self.effects)
    @rule(number=picks)
    def begin_call(self, number):
        self.calls.append((instance := self.pick(number), stack := ExitStack()))
        stack.enter_context(self.manager.busy(instance))

    @precondition(lambda self: self.calls)
    @rule()
    def end_call(self):
        self.calls.pop(0)[1].close()

    @rule(key=keys, how=st.sampled_from(["release", "forget", "revoke"]))
    def end(self, key, how):
        if how == "release":
            self.manager.release(key)
        elif how == "revoke":
            self.manager.revoke(lambda other: other == key, "server_gone")
        else:
            self.manager.forget(lambda other: other.session == key.session)
        assert key not in {each.page.key for each in self.running()}

    @rule(seconds=st.sampled_from([1, 14, 61, 4 * MINUTE, 5 * MINUTE, 26 * MINUTE, 31 * MINUTE]))
    def time_passes(self, seconds):
        self.wait(seconds)
        self.tick()

    @invariant()
    def holds_its_limits_and_order(self):
        self.note_shown()
        holding = [each.page.key for each, done in self.effects.items() if "LET_GO" not in done]
        assert len(holding) == len(set(holding)) <= MOST_PAGES
        assert len(self.running()) <= MOST_PAGES
        assert len({key.session for key in self.manager.pages}) <= MOST_SESSIONS
        for done in self.effects.values():
            assert done == [name for name in START + RELEASE if name in done], "out of order, or twice"
            assert "TEAR_DOWN" not in done or "FEED" in done

    def teardown(self):
        try:
            self.wait(31 * MINUTE)  # so that every history ends in whatever reclaiming is due
        finally:
            self.patch.undo()
        self.manager.forget(lambda key: True)
        World.tick(self)
        self.now += 2
        World.tick(self)
        assert not self.manager.pages and not self.manager.instances
        for done in self.effects.values():
            assert {"VOID", "CANCEL", "LET_GO"} <= set(done)
            assert ("MOUNT" in done) == ("CLOSE" in done)


TestPages = Pages.TestCase
TestPages.settings = settings(max_examples=60, stateful_step_count=80)
