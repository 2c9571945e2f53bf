"""The store's own tests, with this folder's `database`."""

from tests.store.test_store import (  # noqa: F401
    test_content_comes_back_for_a_follow_up_and_is_stored_once,
    test_context_is_the_same_thread_or_the_recent_direct_messages,
    test_dead_replicas_reservation_is_freed_and_its_spending_stays,
    test_finished_questions_expire_whole_and_their_spending_stays,
    test_migrations_give_the_declared_tables,
    test_of_many_that_add_one_request_at_once_one_succeeds,
    test_replica_that_has_been_taken_over_can_save_nothing,
    test_request_and_its_job_are_stored_together_or_not_at_all,
    test_request_is_stored_once_and_comes_back_with_its_report,
    test_reservations_made_at_once_never_pass_a_cap,
)
