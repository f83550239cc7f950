//! The statistics that a model reports.

use super::{ElementId, Kind, Model, Staffing, TypeId, Visit};

macro_rules! metrics {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Metric { $($variant,)* }

        impl Metric {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

metrics! {
    Arrived = "arrived", Entered = "entered", Completed = "completed", Lost = "lost",
    Scrapped = "scrapped", Consumed = "consumed", Reneged = "reneged", Inside = "inside",
    Throughput = "throughput", EndTime = "end_time",
    TimeMean = "time_mean", TimeP50 = "time_p50", TimeP95 = "time_p95", TimeMax = "time_max",
    TotalWaitMean = "total_wait_mean", WipMean = "wip_mean", WipMax = "wip_max",
    WaitMean = "wait_mean", WaitP95 = "wait_p95", WaitMax = "wait_max", Waited = "waited",
    QueueMean = "queue_mean", QueueMax = "queue_max",
    InsideMean = "inside_mean", InsideMax = "inside_max",
    Utilization = "utilization", Breakdowns = "breakdowns", Overtime = "overtime",
    ShareBusy = "share_busy", ShareIdle = "share_idle", ShareBlocked = "share_blocked",
    ShareDown = "share_down", ShareSetup = "share_setup", ShareWaiting = "share_waiting",
    ShareClosed = "share_closed",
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
    pub fn pooling(self) -> Pooling {
        use Metric::*;
        match self {
            Arrived | Entered | Completed | Lost | Scrapped | Consumed | Reneged | Breakdowns
            | Overtime | Count => Pooling::Sum,
            TimeMax | WipMax | WaitMax | QueueMax | InsideMax => Pooling::Max,
            Inside | EndTime => Pooling::Last,
            _ => Pooling::Mean,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    System,
    Element(ElementId),
    Measure(u32),
}

/// One row of the statistics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Figure {
    pub subject: Subject,
    /// `None` for all types together.
    pub entity_type: Option<TypeId>,
    pub metric: Metric,
}

/// Whether a path is `ELEMENT.TYPE.METRIC` with these names, or `ELEMENT.METRIC` if the type is `all`.
pub fn is_path_of(path: &str, [element, entity_type, metric]: [&str; 3]) -> bool {
    let between =
        path.strip_prefix(element).and_then(|rest| rest.strip_prefix('.')?.strip_suffix(metric));
    between.is_some_and(|between| {
        between.is_empty() && entity_type == "all" || between.strip_suffix('.') == Some(entity_type)
    })
}

/// Metrics, each with whether the subject reports it.
type Candidates = Vec<(Metric, bool)>;

fn always(metrics: &[Metric]) -> Candidates {
    metrics.iter().map(|&metric| (metric, true)).collect()
}

impl Model {
    pub fn list_figures(&self) -> Vec<Figure> {
        use Metric::*;
        let mut figures = Vec::new();
        let mut list = |subject, types: &[TypeId], by_type: Candidates, overall: Candidates| {
            let mut add = |entity_type, candidates: &Candidates| {
                let metrics = candidates.iter().filter(|candidate| candidate.1);
                figures.extend(metrics.map(|&(metric, _)| Figure { subject, entity_type, metric }));
            };
            add(None, &by_type);
            add(None, &overall);
            types.iter().filter(|_| self.types.len() > 1).for_each(|&id| add(Some(id), &by_type));
        };

        let assembles =
            self.elements.iter().any(|element| matches!(element.kind, Kind::Assemble(_)));
        // `Arrived` comes first, where the metrics put the sum of the sources' own.
        let mut system = always(&[Arrived, Completed, Lost, Scrapped]);
        system.push((Consumed, assembles));
        system.extend(always(&[
            Inside,
            Throughput,
            TimeMean,
            TimeP50,
            TimeP95,
            TimeMax,
            TotalWaitMean,
            WipMean,
            WipMax,
        ]));
        let all_types: Vec<TypeId> = (0..self.types.len() as TypeId).collect();
        list(Subject::System, &all_types, system, always(&[EndTime]));

        for (id, element) in self.each_element() {
            if id != self.exit() || !element.types.is_empty() {
                list(
                    Subject::Element(id),
                    &element.types,
                    self.entity_metrics(id),
                    self.server_metrics(id),
                );
            }
        }
        for (id, measure) in (0..).zip(&self.measures) {
            let metrics: &[Metric] = if measure.is_final { &[Value] } else { &[Mean, Count, P95] };
            list(Subject::Measure(id), &measure.types, always(metrics), Vec::new());
        }
        figures
    }

    fn entity_metrics(&self, id: ElementId) -> Candidates {
        use Metric::*;
        match self.element(id).kind {
            Kind::Source(_) => always(&[Arrived, Lost]),
            Kind::Sink => always(&[Completed, Throughput, TimeMean, TimeP95]),
            Kind::Station(_) => {
                let mut metrics = always(&[Entered, Completed]);
                metrics.push((Reneged, self.visits_to(id).any(|visit| visit.patience.is_some())));
                metrics.extend(always(&[
                    WaitMean, WaitP95, WaitMax, Waited, QueueMean, QueueMax, InsideMean,
                ]));
                metrics
            }
            Kind::Delay | Kind::Conveyor(_) => always(&[Entered, Completed, InsideMean, InsideMax]),
            Kind::Pack(_) | Kind::Unpack | Kind::Split(_) | Kind::Join | Kind::Assemble(_) => {
                always(&[Entered, Completed, WaitMean, InsideMean])
            }
            Kind::Resource(_) => Vec::new(),
        }
    }

    fn server_metrics(&self, id: ElementId) -> Candidates {
        use Metric::*;
        let any_visit = |test: fn(&Visit) -> bool| self.visits_to(id).any(test);
        let shares = |staffing: &Staffing, blocks, sets_up, waits| {
            let (fails, closes) = (!staffing.breakdowns.is_empty(), staffing.has_shifts());
            vec![
                (Utilization, true),
                (Breakdowns, fails),
                (ShareBusy, true),
                (ShareIdle, true),
                (ShareBlocked, blocks),
                (ShareDown, fails),
                (ShareSetup, sets_up),
                (ShareWaiting, waits),
                (ShareClosed, closes),
                (Overtime, closes),
            ]
        };
        match &self.element(id).kind {
            Kind::Station(station) if !station.is_task => {
                let waits = any_visit(|visit| visit.requests().any(|needs| !needs.is_empty()));
                shares(&station.staffing, true, any_visit(|visit| visit.setup.is_some()), waits)
            }
            Kind::Resource(staffing) => {
                let contest =
                    self.element(id).contest.map(|contest| &self.contests[contest as usize]);
                let mut users = contest.into_iter().flat_map(|contest| &contest.stations);
                // A task keeps its units while it is blocked.
                let blocks = users.any(|&user| self.element(user).kind.is_task());
                [shares(staffing, blocks, false, false), always(&[WaitMean, QueueMean])].concat()
            }
            Kind::Conveyor(conveyor) => {
                vec![(Breakdowns, !conveyor.staffing.breakdowns.is_empty())]
            }
            _ => Vec::new(),
        }
    }

    /// The element, the type and the metric, as the statistics spell them.
    pub fn figure_names(&self, figure: Figure) -> [&str; 3] {
        let subject = match figure.subject {
            Subject::System => "system",
            Subject::Element(id) => &self.element(id).name,
            Subject::Measure(id) => &self.measures[id as usize].name,
        };
        [subject, figure.entity_type.map_or("all", |id| self.type_name(id)), figure.metric.name()]
    }

    /// `ELEMENT.METRIC`, or `ELEMENT.TYPE.METRIC`.
    pub fn figure_path(&self, figure: Figure) -> String {
        let [subject, entity_type, metric] = self.figure_names(figure);
        if figure.entity_type.is_some() {
            format!("{subject}.{entity_type}.{metric}")
        } else {
            format!("{subject}.{metric}")
        }
    }

    /// The place among the figures of the one with this path, or advice on what to write.
    pub fn find_figure(&self, path: &str) -> Result<usize, String> {
        self.figures
            .iter()
            .position(|&figure| is_path_of(path, self.figure_names(figure)))
            .ok_or_else(|| {
                let paths =
                    || self.figures.iter().map(|&figure| (figure, self.figure_path(figure)));
                let subject = path.rsplit_once('.').map_or(path, |(subject, _)| subject);
                let of_subject: Vec<_> = paths()
                    .filter(|(_, other)| {
                        other.rsplit_once('.').is_some_and(|split| split.0 == subject)
                    })
                    .collect();
                crate::text::did_you_mean(path, paths().map(|(_, path)| path)).unwrap_or_else(
                    || match of_subject.len() {
                        0 => "write ELEMENT.METRIC, such as `system.time_mean`".to_owned(),
                        _ => format!(
                            "`{subject}` reports {}",
                            crate::text::list(
                                of_subject.iter().map(|(figure, _)| figure.metric.name()),
                                "and"
                            )
                        ),
                    },
                )
            })
    }
}
