"""Operations on a job, which every door shares."""
