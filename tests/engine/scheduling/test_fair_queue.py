from shiftlab.engine.scheduling.fair_queue import HEAD_START_SECONDS, LIVE_LEAD_SECONDS, FairQueue
from shiftlab.engine.scheduling.jobs import Job, JobGroup, Priority, Task, class_client


def endless(queue, client):
    group = JobGroup(None, None)
    group.tasks.append(Task(Job(client, None, None, 1)))
    queue.join(group, client, Priority.VISITOR)


def turns(queue, count):
    for _turn in range(count):
        client, _group = queue.next_turn(lambda client, job: True)
        queue.begin_turn(client)
        queue.end_turn(client, 1)
        yield client.name


def test_a_class_that_has_worked_all_evening_does_not_wait_for_a_newcomer_to_catch_up():
    queue, student = FairQueue(), class_client("class", "ann", is_live=False)
    endless(queue, student)
    list(turns(queue, 1000))
    endless(queue, "newcomer")
    after = list(turns(queue, 72))
    assert after.index(student) == HEAD_START_SECONDS
    assert after.count(student) == 30


def test_live_classes_go_first_and_still_leave_others_a_quarter_however_many_they_are():
    queue = FairQueue()
    endless(queue, "visitor")
    for code in range(20):
        endless(queue, class_client(code, "ann", is_live=True))
    assert "visitor" not in list(turns(queue, int(LIVE_LEAD_SECONDS)))
    assert list(turns(queue, 100)).count("visitor") == 25
