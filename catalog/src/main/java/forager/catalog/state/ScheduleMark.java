package forager.catalog.state;

import java.time.Instant;

/**
 * How far a pipeline's schedule has been served.
 *
 * @param schedule the schedule that this is true of, with its zone
 * @param time no run that was due up to then is still owed
 */
public record ScheduleMark(String schedule, Instant time) {}
