//! The names of the statistics, and which go together.

macro_rules! metrics {
    ($($variant:ident = $name:literal,)*) => {
        /// In the order in which a [`Sheet`] reports them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Metric { $($variant,)* }

        impl Metric {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }

        impl MetricSet {
            /// In order. It is unrolled, so that the compiler knows the metric of each call.
            #[inline(always)]
            pub fn for_each(self, mut visit: impl FnMut(Metric)) {
                $(if self.has(Metric::$variant) { visit(Metric::$variant) })*
            }
        }
    };
}

metrics! {
    Arrived = "arrived", Entered = "entered", Completed = "completed", Lost = "lost",
    Scrapped = "scrapped", Consumed = "consumed", Reneged = "reneged", Balked = "balked",
    Inside = "inside",
    Throughput = "throughput",
    TimeMean = "time_mean", TimeP50 = "time_p50", TimeP95 = "time_p95", TimeMax = "time_max",
    TotalWaitMean = "total_wait_mean", WipMean = "wip_mean", WipMax = "wip_max",
    EndTime = "end_time",
    WaitMean = "wait_mean", WaitP95 = "wait_p95", WaitMax = "wait_max", Waited = "waited",
    ServiceLevel = "service_level",
    QueueMean = "queue_mean", QueueMax = "queue_max",
    InsideMean = "inside_mean", InsideMax = "inside_max",
    Utilization = "utilization", Breakdowns = "breakdowns",
    ShareBusy = "share_busy", ShareIdle = "share_idle", ShareBlocked = "share_blocked",
    ShareDown = "share_down", ShareSetup = "share_setup", ShareWaiting = "share_waiting",
    ShareClosed = "share_closed", Overtime = "overtime",
    Mean = "mean", Count = "count", P95 = "p95", Value = "value",
}

/// How the figures of stretches of a run make the figure of the whole.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pooling {
    Mean,
    Sum,
    Max,
    Last,
}

impl Metric {
    /// Which percentile the metric of this name is, if it is one.
    pub fn percent_of(name: &str) -> Option<u64> {
        use Metric::*;
        let percentiles = [(TimeP50, 50), (TimeP95, 95), (WaitP95, 95), (P95, 95)];
        percentiles.into_iter().find(|(metric, _)| metric.name() == name).map(|it| it.1)
    }

    pub fn pooling(self) -> Pooling {
        use Metric::*;
        match self {
            Arrived | Entered | Completed | Lost | Scrapped | Consumed | Reneged | Balked
            | Breakdowns | Overtime | Count => Pooling::Sum,
            TimeMax | WipMax | WaitMax | QueueMax | InsideMax => Pooling::Max,
            Inside | EndTime => Pooling::Last,
            _ => Pooling::Mean,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct MetricSet(u64);

impl MetricSet {
    #[inline(always)]
    pub const fn of(metrics: &[Metric]) -> Self {
        match metrics {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u64 | Self::of(rest).0),
        }
    }

    #[inline(always)]
    pub fn has(self, metric: Metric) -> bool {
        self.0 >> metric as u64 & 1 == 1
    }

    #[inline(always)]
    pub fn shared_with(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Leaves these metrics out unless the condition holds.
    pub fn only_if(self, condition: bool, metrics: &[Metric]) -> Self {
        if condition { self } else { Self(self.0 & !Self::of(metrics).0) }
    }
}

/// Metrics that are reported together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sheet {
    System,
    Source,
    Sink,
    Station,
    /// Of a delay or a conveyor.
    Transit,
    /// Of an element that combines entities or takes them apart.
    Combining,
    /// Of servers, of a resource's units, or of a belt.
    Units,
    /// Of those who ask for a resource.
    Requests,
    Measure,
    FinalMeasure,
}

impl Sheet {
    pub fn has_percentiles(self) -> bool {
        matches!(self, Self::System | Self::Sink | Self::Station | Self::Measure)
    }

    /// A model leaves out those that cannot apply to it.
    #[inline(always)]
    pub fn metrics(self) -> MetricSet {
        use Metric::*;
        macro_rules! set {
            ($($metric:ident)*) => { const { MetricSet::of(&[$($metric),*]) } };
        }
        match self {
            Self::System => set![
                Arrived Completed Lost Scrapped Consumed Inside Throughput
                TimeMean TimeP50 TimeP95 TimeMax TotalWaitMean WipMean WipMax EndTime
            ],
            Self::Source => set![Arrived Lost],
            Self::Sink => set![Completed Throughput TimeMean TimeP95],
            Self::Station => set![
                Entered Completed Reneged Balked WaitMean WaitP95 WaitMax Waited ServiceLevel
                QueueMean QueueMax InsideMean
            ],
            Self::Transit => set![Entered Completed InsideMean InsideMax],
            Self::Combining => set![Entered Completed WaitMean InsideMean],
            Self::Units => set![
                Utilization Breakdowns ShareBusy ShareIdle ShareBlocked ShareDown ShareSetup
                ShareWaiting ShareClosed Overtime
            ],
            Self::Requests => set![WaitMean QueueMean],
            Self::Measure => set![Mean Count P95],
            Self::FinalMeasure => set![Value],
        }
    }
}
