// Stand-ins for Temporal's classes, which Node 20 lacks. As the real ones do, they refuse `valueOf`.

const temporal = (name, members) => ({
  [Symbol.toStringTag]: `Temporal.${name}`,
  valueOf() {
    throw new TypeError(`use compare() to compare Temporal.${name}`);
  },
  ...members,
});

const exact = (name) => (epochNanoseconds) => temporal(name, { epochNanoseconds });
/** Any zone but UTC is an hour off. */
const plain = (name) => (time) =>
  temporal(name, {
    toZonedDateTime: (zone) =>
      exact('ZonedDateTime')(zone === 'UTC' ? time : time + 3600n * 10n ** 9n),
  });

/** Each takes nanoseconds since 1970. */
export const TEMPORAL = {
  Instant: exact('Instant'),
  ZonedDateTime: exact('ZonedDateTime'),
  PlainDate: plain('PlainDate'),
  PlainDateTime: plain('PlainDateTime'),
};

export const UNORDERED = ['Duration', 'PlainTime', 'PlainMonthDay'].map((name) => temporal(name));
