package io.hmsguard.partition;

/** What the partition limits remember of one connection. */
record ClientState(RetryDetector retries, RecentWrites writes, ConnectionQueries queries, InvalidCalls invalidCalls) {}
