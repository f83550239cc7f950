//! Every key that a model may have. Loading checks tables against it, and the schema is made from it.

#[derive(Debug)]
pub struct Section {
    /// What a message calls such a table.
    pub name: &'static str,
    groups: &'static [&'static [Key]],
}

impl Section {
    pub fn keys(&self) -> impl Iterator<Item = &'static Key> + Clone + use<> {
        self.groups.iter().copied().flatten()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub about: &'static str,
    pub is_required: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Text,
    Flag,
    Word(&'static [&'static str]),
    /// A number, or an expression of numbers and params.
    Fixed,
    /// A number, an expression, a distribution or a `by_type`.
    Value,
    Distribution,
    Routing,
    Needs,
    Table(&'static Section),
    List(&'static Shape),
    /// A table whose keys are the user's own names.
    Map(&'static Shape),
    Either(&'static [Shape]),
    Any,
}

use Shape::*;

const fn key(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, about, is_required: false }
}

const fn required(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, about, is_required: true }
}

macro_rules! section {
    ($name:literal, $($group:expr),+ $(,)?) => { Section { name: $name, groups: &[$($group),+] } };
}

/// The kinds of element, in the order in which results list them.
pub const ELEMENT_KINDS: [&str; 12] = [
    "source", "station", "task", "delay", "conveyor", "pack", "unpack", "split", "join",
    "assemble", "resource", "sink",
];

pub const ARRIVAL_KEYS: [&str; 6] =
    ["every", "schedule", "times", "table", "saturated", "population"];

const NAMES: Shape = Either(&[Text, List(&Text)]);
const COLUMNS: Shape = Either(&[Fixed, List(&Fixed)]);
const COLUMN_OR_NEEDS: Shape = Either(&[Fixed, Needs]);
const FIXED_NUMBERS: Shape = Either(&[List(&Fixed), Table(&COLUMN)]);
const NUMBERS: Shape = Either(&[List(&Value), Table(&COLUMN)]);
const UNITS: Shape = Word(&["s", "min", "h", "d"]);

#[rustfmt::skip]
const FILE: &[Key] = &[
    required("file", Text, "A CSV, TSV, plain list or xlsx file, relative to the model"),
    key("where", NAMES, "Keep only the rows with COLUMN=VALUE, or COLUMN!=VALUE"),
    key("unit", UNITS, "The unit of times that are plain numbers; default the model's"),
    key("dates", Text, "The order in dates such as 03/04/2026: dmy, mdy or ymd"),
    key("decimal", Text, "The decimal mark in numbers such as 1,234: point or comma"),
    key("colons", Text, "The meaning of durations such as 12:30: h:mm, m:ss or clock"),
    key("epoch", Text, "What plain numbers that stand for dates count from: excel, unix, unix-ms, compact or none"),
    key("separator", Text, "What separates cells"),
    key("header", Fixed, "The row that holds the column names, or \"none\""),
    key("sheet", Fixed, "A workbook's sheet, by name or number"),
    key("encoding", Text, "The encoding of text that is not UTF-8"),
    key("fill", COLUMNS, "The columns whose empty cells stand for the value above, or \"none\""),
    key("ignore", COLUMNS, "The columns to leave out"),
    key("rename", Map(&Text), "A new name for each of these columns"),
];

const COLUMN_KEY: Key = key("column", Fixed, "Its name or number; needless if there is only one");
const DATE: Key =
    key("date", Fixed, "The column of dates, where the times have only the time of day");

pub const COLUMN: Section = section!("a column of a file", FILE, &[COLUMN_KEY]);
pub const TIMES: Section = section!("a column of times", FILE, &[COLUMN_KEY, DATE]);

#[rustfmt::skip]
pub const JOBS: Section = section!("a job table", FILE, &[
    key("time", Fixed, "The column of arrival times; default \"time\""),
    key("type", Fixed, "The column of types; default \"type\", if there is one"),
    key("name", Fixed, "The column of the rows' own names, or \"none\"; by default it is found"),
    DATE,
]);

#[rustfmt::skip]
pub const ROUTE_FILE: Section = section!("a route from a file", FILE, &[
    key("at", Fixed, "The column of elements; default \"at\" or \"station\""),
    key("type", Fixed, "The column of types; default \"type\", if there is one and no `where`"),
    key("step", Fixed, "The column that orders the steps; default \"step\", if there is one"),
    key("family", Fixed, "The column of set-up families; default \"family\""),
    key("name", Fixed, "The column of the steps' names; by default they have none"),
    key("time", Value, "The column of times, or a value that may read the row; default \"time\""),
    key("patience", Value, "Its column, or a value that may read the row"),
    key("needs", COLUMN_OR_NEEDS, "Its column, or what every step needs"),
    key("hold", COLUMN_OR_NEEDS, "Its column, or what every step takes and keeps"),
    key("release", COLUMN_OR_NEEDS, "Its column, or what every step gives back"),
    key("to", Routing, "Its column, or a routing that may read the row"),
    key("renege_to", Routing, "Its column, or a routing that may read the row"),
    key("overflow", Routing, "Its column, or a routing that may read the row"),
    key("setup", Either(&[Fixed, Table(&SETUP)]), "Its column, or a set-up that may read the row"),
    key("set", Either(&[Fixed, Map(&Value)]), "Its column, or attributes that may read the row"),
]);

#[rustfmt::skip]
pub const MODEL: Section = section!("a model", &[
    key("name", Text, "What the model is called"),
    key("time_unit", UNITS, "The unit of plain numbers and of results"),
    key("run", Table(&RUN), "How to run it"),
    key("params", Map(&Fixed), "Named constants, which --set, sweeps and scenarios can change"),
    key("distribution", Map(&Distribution), "Named distributions, which draw at each mention"),
    key("draw", Map(&Value), "Named values, drawn once in each replication"),
    key("type", Map(&Table(&TYPE)), "Types of entity"),
    key("calendar", Map(&Table(&CALENDAR)), "Weekly opening hours"),
    key("source", Map(&Table(&SOURCE)), "Where entities arrive"),
    key("station", Map(&Table(&STATION)), "Servers with a queue"),
    key("task", Map(&Table(&TASK)), "Work that is limited only by its needs"),
    key("delay", Map(&Table(&DELAY)), "Time that any number of entities can spend at once"),
    key("conveyor", Map(&Table(&CONVEYOR)), "Belts"),
    key("pack", Map(&Table(&PACK)), "Makes one load of several entities"),
    key("unpack", Map(&Table(&UNPACK)), "Frees the entities in a load"),
    key("split", Map(&Table(&SPLIT)), "Makes parts of an entity"),
    key("join", Map(&Table(&JOIN)), "Sends an original on when its parts are there"),
    key("assemble", Map(&Table(&ASSEMBLE)), "Makes one entity from parts of stated types"),
    key("resource", Map(&Table(&RESOURCE)), "Shared operators, tools, cards or beds"),
    key("sink", Map(&Table(&SINK)), "Where entities leave; `exit` always exists"),
    key("measure", Map(&Table(&MEASURE)), "Further statistics"),
    key("scenario", Map(&Map(&Any)), "Named sets of overrides"),
]);

#[rustfmt::skip]
pub const RUN: Section = section!("`[run]`", &[
    key("seed", Fixed, "A whole number or text; default 1"),
    key("until", Fixed, "The end of the run, warm-up included; by default, when the model is empty"),
    key("warmup", Fixed, "When statistics begin"),
    key("replications", Fixed, "How many independent runs to make; default 1"),
    key("start", Text, "The day and time at which the run starts; default \"Mon 00:00\""),
]);

const SET: Key =
    key("set", Map(&Value), "Attributes to give an entity as it enters, in the order written");
const TO: Key = key("to", Routing, "Where entities go next; by default, along their route");
const RELEASE: Key = key("release", Needs, "Held units to give back when the entity is passed on");
const CALENDAR_NAME: Key = key("calendar", Text, "The calendar of its opening hours");
const SAME: Key =
    key("same", Value, "What members must share: \"type\", \"step\" or an expression");
const TIMEOUT: Key = key(
    "timeout",
    Value,
    "The oldest member's wait after which a group goes though it is too small",
);
const BREAKDOWNS: Key =
    key("breakdown", Either(&[Table(&BREAKDOWN), List(&Table(&BREAKDOWN))]), "Failure modes");
const QUEUE: Key = key("queue", Fixed, "Waiting places, not counting servers; default unlimited");
const ORDER: Key = key("order", Value, "\"fifo\", \"lifo\" or an expression, smallest first");
const SERVICE_LEVEL: Key =
    key("service_level", Value, "The longest wait that counts as in time, for `service_level`");
const COUNT: Shape = Either(&[Fixed, Table(&ROSTER)]);
const PASSING: &[Key] = &[TO, SET, RELEASE];

#[rustfmt::skip]
const WORK: &[Key] = &[
    key("time", Value, "How long the work takes"),
    key("needs", Needs, "Resources that the work takes"),
    key("hold", Needs, "Resources that the entity takes here and keeps"),
    key("patience", Value, "How long an entity will wait"),
    key("renege_to", Routing, "Where those go whose patience runs out; by default they are lost"),
    key("overflow", Routing, "Where those go who find it full"),
];

#[rustfmt::skip]
const STAFFING: &[Key] = &[
    CALENDAR_NAME,
    key("at_close", Word(&["finish", "suspend"]), "What happens to work when a shift ends; default finish"),
    key("preempt", Word(&["resume", "restart"]), "Lets a better priority interrupt, and says what the victim does"),
    BREAKDOWNS,
];

const SETUP_KEY: Key = key("setup", Table(&SETUP), "A change-over between unlike jobs");

#[rustfmt::skip]
pub const SOURCE: Section = section!("a source", &[
    key("every", Value, "The gap between arrivals"),
    key("schedule", Table(&SCHEDULE), "Counts or rates for each block of time"),
    key("times", Either(&[List(&Fixed), Table(&TIMES)]), "The exact times of arrival"),
    key("table", Table(&JOBS), "A file with a row for each entity"),
    key("saturated", Flag, "A new entity whenever the destination could start on it"),
    key("population", Value, "How many of its entities to keep in the model"),
    TO,
    key("type", Either(&[Text, Table(&TYPE_CHOICE)]), "The type of its entities"),
    SET,
    key("start", Value, "When it begins; default 0"),
    key("stop", Value, "No arrivals come after this"),
    key("limit", Value, "The most entities in all"),
    key("batch", Value, "Entities in each arrival; default 1"),
    key("when_full", Word(&["lose", "wait"]), "What an arrival does that finds no room; default lose, but random arrivals wait for a conveyor"),
    CALENDAR_NAME,
]);

#[rustfmt::skip]
pub const TYPE_CHOICE: Section = section!("a choice of type", &[
    key("chance", Map(&Value), "The share of each type"),
    key("weights", Map(&Value), "As `chance`, but by counts or any other proportions"),
    key("in_turn", List(&Text), "Types to take in turn"),
]);

#[rustfmt::skip]
pub const SCHEDULE: Section = section!("a schedule", &[
    required("block", Fixed, "The length of each block"),
    key("counts", NUMBERS, "Exactly how many arrive in each block"),
    key("spread", Word(&["sorted", "random", "even"]), "How counted arrivals fall in their block; default sorted"),
    key("rates", NUMBERS, "The Poisson rate in each block"),
    key("per", Fixed, "The time that the rates are for"),
    key("repeat", Flag, "Start again after the last block"),
    key("key", Text, "The key of its random stream"),
]);

#[rustfmt::skip]
pub const STATION: Section = section!("a station", WORK, PASSING, &[
    key("servers", COUNT, "How many servers, or a roster; default 1"),
    QUEUE,
    ORDER,
    SERVICE_LEVEL,
    SETUP_KEY,
    key("batch", Table(&BATCH), "Serves several entities together"),
], STAFFING);

pub const TASK: Section = section!("a task", WORK, PASSING, &[QUEUE, ORDER, SERVICE_LEVEL]);
pub const DELAY: Section =
    section!("a delay", &[key("time", Value, "How long each entity stays")], PASSING);
pub const SINK: Section = section!("a sink", &[SET]);
pub const UNPACK: Section = section!("an unpack", PASSING);
pub const JOIN: Section = section!("a join", PASSING);
pub const PACK: Section =
    section!("a pack", &[required("size", Fixed, "Entities in a load"), SAME, TIMEOUT], PASSING);
pub const RESOURCE: Section = section!(
    "a resource",
    &[key("count", COUNT, "How many units, or a roster; default 1")],
    STAFFING
);

#[rustfmt::skip]
pub const CONVEYOR: Section = section!("a conveyor", &[
    required("length", Fixed, "Its length, in any unit of distance"),
    required("speed", Fixed, "Distance in each unit of time"),
    required("spacing", Fixed, "The length that an entity takes"),
    key("accumulate", Flag, "If false, the whole belt stops when its head is blocked; default true"),
    BREAKDOWNS,
], PASSING);

pub const SPLIT: Section = section!(
    "a split",
    &[required("into", List(&Table(&BRANCH)), "The parts to make"), SET, RELEASE]
);

#[rustfmt::skip]
pub const BRANCH: Section = section!("a split's part", &[
    key("count", Value, "How many; default 1"),
    key("type", Text, "Their type; by default the original's"),
    TO,
]);

#[rustfmt::skip]
pub const ASSEMBLE: Section = section!("an assemble", &[
    required("parts", Map(&Fixed), "How many of each type it takes"),
    key("makes", Text, "The type of the result; by default the oldest part's"),
    key("queue", Either(&[Fixed, Map(&Fixed)]), "Places for each part; default unlimited"),
], PASSING);

#[rustfmt::skip]
pub const ROSTER: Section = section!("a roster", &[
    required("block", Fixed, "The length of each block"),
    required("counts", FIXED_NUMBERS, "How many are on shift in each block"),
    key("repeat", Flag, "Start again after the last block; otherwise the last count stays"),
]);

#[rustfmt::skip]
pub const BREAKDOWN: Section = section!("a breakdown", &[
    required("uptime", Value, "From the end of a repair to the next failure"),
    required("repair", Value, "How long a repair takes"),
    key("clock", Word(&["busy", "parts", "open", "calendar"]), "What the uptime counts; default busy"),
    key("part", Word(&["resume", "restart", "scrap", "finish"]), "What happens to work in progress; default resume"),
    key("needs", Needs, "The repair crew"),
    key("priority", Fixed, "The repair's rank among requests; by default ahead of every entity"),
]);

#[rustfmt::skip]
pub const SETUP: Section = section!("a set-up", &[
    key("time", Value, "How long any change takes"),
    key("matrix", Map(&Map(&Value)), "How long each change takes, by old and new family; `start` is no family yet"),
    key("when", Value, "A job's family; default its type"),
    key("needs", Needs, "Resources that the set-up takes"),
]);

#[rustfmt::skip]
pub const BATCH: Section = section!("a batch", &[
    key("min", Fixed, "The fewest to start with; default 1, or `max` if there is a `timeout`"),
    key("max", Fixed, "The most at once; default `min`"),
    SAME,
    TIMEOUT,
]);

#[rustfmt::skip]
pub const TYPE: Section = section!("a type", &[
    key("priority", Value, "Smaller goes first; default 0"),
    key("route", Either(&[List(&Either(&[Text, Table(&STEP)])), Table(&ROUTE_FILE)]), "The elements to visit, in order"),
    key("set", Map(&Value), "Attributes that each entity of the type starts with"),
]);

#[rustfmt::skip]
pub const STEP: Section = section!("a step", &[
    required("at", Text, "The element to visit"),
    key("name", Text, "A name by which a `to` can send entities to this step"),
    key("family", Either(&[Text, Fixed]), "The job's family for set-ups, in place of `when`"),
    SETUP_KEY,
], WORK, PASSING);

#[rustfmt::skip]
pub const CALENDAR: Section = section!("a calendar", &[
    required("open", NAMES, "Hours such as \"Mon-Fri 06:00-14:00\""),
    key("closed", NAMES, "Breaks within those hours"),
]);

#[rustfmt::skip]
pub const MEASURE: Section = section!("a measure", &[
    key("at", NAMES, "The elements where it observes each entity that enters"),
    key("value", Value, "What to observe"),
    key("loads", Flag, "Observe each load itself; by default, each of its members"),
    key("final", Fixed, "An expression of params and statistics, worked out as a replication ends"),
]);

#[rustfmt::skip]
pub const ROUTING: Section = section!("a routing", &[
    key("chance", Map(&Value), "The share that goes to each destination"),
    key("weights", Map(&Value), "As `chance`, but by counts or any other proportions"),
    key("first_free", List(&Text), "Whichever has room first; with an unlimited queue, whichever can start first"),
    key("shortest", List(&Text), "One that can start at once, or else the working one with the fewest inside"),
    key("in_turn", List(&Routing), "Each in turn"),
    key("by_type", Map(&Routing), "A destination for each type, or `else`"),
]);

#[rustfmt::skip]
pub const RULE: Section = section!("a rule", &[
    key("if", Value, "When the rule applies; always, if left out"),
    required("to", Routing, "Where to go then"),
]);

pub const BY_TYPE: Section = section!(
    "a value by type",
    &[required("by_type", Map(&Value), "A value for each type, or `else`")]
);

/// The keys of an element of this kind.
pub fn element(kind: &str) -> &'static Section {
    match MODEL.keys().find(|key| key.name == kind).map(|key| key.shape) {
        Some(Map(Table(section))) => section,
        _ => unreachable!("`{kind}` is not a kind of element"),
    }
}

/// Whether an element, a distribution or `[run]` has a key of this name.
pub fn is_key(name: &str) -> bool {
    let sections = ELEMENT_KINDS
        .into_iter()
        .map(element)
        .chain([&RUN, &SCHEDULE, &BREAKDOWN, &SETUP, &BATCH, &TYPE]);
    let parameters = crate::random::Family::all().flat_map(crate::random::Family::keys);
    name == "run"
        || sections
            .flat_map(Section::keys)
            .map(|key| key.name)
            .chain(parameters)
            .any(|key| key == name)
}
