package io.hmsguard.scheduler;

import io.hmsguard.config.Caller;

/**
 * One caller's load on the metastores over the last few seconds.
 *
 * @param share its part of the time that all calls spent there, from 0 to 1
 */
public record CallerLoad(Caller caller, double callsPerSecond, double share, int running, int waiting) {}
