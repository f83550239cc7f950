//! Requests for units of resources.

use std::collections::BTreeSet;

use super::ElementId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    pub resource: ElementId,
    pub units: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Need {
    /// Any one will do; they are in order of preference.
    pub options: Vec<Claim>,
    /// The entity keeps the units after the work.
    pub is_held: bool,
}

impl Need {
    #[inline]
    pub fn names(&self, resource: ElementId) -> bool {
        self.options.iter().any(|claim| claim.resource == resource)
    }

    /// The need of so many who each have this one.
    pub fn times(&self, count: u32) -> Self {
        let more = |claim: &Claim| Claim { units: claim.units.saturating_mul(count), ..*claim };
        Self { options: self.options.iter().map(more).collect(), ..*self }
    }

    /// Whether whatever meets this meets the other too.
    fn implies(&self, other: &Self) -> bool {
        self.options.iter().all(|ours| {
            let is_enough_for =
                |theirs: &Claim| ours.resource == theirs.resource && ours.units >= theirs.units;
            other.options.iter().any(is_enough_for)
        })
    }
}

/// Makes `needs` enough for `more` as well, where the same units can serve both.
pub fn cover(needs: &mut Vec<Need>, more: &[Need]) {
    if needs == more {
        return;
    }
    let mut unused: Vec<usize> = (0..needs.len()).collect();
    for need in more {
        let find = |test: &dyn Fn(&Need) -> bool| unused.iter().position(|&old| test(&needs[old]));
        match (find(&|old| old.implies(need)), find(&|old| need.implies(old))) {
            (Some(enough), _) => _ = unused.remove(enough),
            (None, Some(weaker)) => needs[unused.remove(weaker)] = need.clone(),
            (None, None) => needs.push(need.clone()),
        }
    }
}

/// Gives each claim that a request is short of, in the needs for which no option is within reach.
#[inline(always)]
pub fn each_shortfall(
    needs: &[Need],
    is_within_reach: impl Fn(Claim) -> bool,
    mut give: impl FnMut(Claim),
) {
    let required = |resource| {
        let units = |need: &Need| match need.options[..] {
            [claim] if claim.resource == resource => claim.units,
            _ => 0,
        };
        needs.iter().map(units).fold(0, u32::saturating_add)
    };
    for need in needs {
        let wanted = need.options.iter().map(|&claim| {
            let alone = if need.options.len() == 1 { 0 } else { claim.units };
            Claim { units: required(claim.resource).saturating_add(alone), ..claim }
        });
        if !wanted.clone().any(&is_within_reach) {
            wanted.for_each(&mut give);
        }
    }
}

/// Extends `chosen` with the most preferred option of each remaining need, if all can be met together.
pub fn assign(
    needs: &[Need],
    available: &impl Fn(ElementId) -> u32,
    chosen: &mut Vec<Claim>,
) -> bool {
    let Some(need) = needs.get(chosen.len()) else { return true };
    // Like needs choose in order, or a batch that cannot be met would try every arrangement.
    let like = chosen.last().filter(|_| needs[chosen.len() - 1] == *need).copied();
    need.options.iter().skip_while(|&&claim| like.is_some_and(|like| like != claim)).any(|&claim| {
        chosen.push(claim);
        let of_resource = chosen.iter().filter(|other| other.resource == claim.resource);
        let wanted: u64 = of_resource.map(|other| u64::from(other.units)).sum();
        let met =
            wanted <= u64::from(available(claim.resource)) && assign(needs, available, chosen);
        if !met {
            chosen.pop();
        }
        met
    })
}

/// The resources that any of the needs names.
pub fn resources_in<'a>(needs: impl IntoIterator<Item = &'a Need>) -> BTreeSet<ElementId> {
    needs.into_iter().flat_map(|need| &need.options).map(|claim| claim.resource).collect()
}

/// The needs that are for one piece of work, which come after those that are held.
#[inline]
pub fn borrowed(needs: &[Need]) -> &[Need] {
    &needs[needs.iter().take_while(|need| need.is_held).count()..]
}
