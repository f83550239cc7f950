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
}

/// Extends `chosen` with the most preferred option of each remaining need, if all can be met together.
pub fn assign(
    needs: &[Need],
    available: &impl Fn(ElementId) -> u32,
    chosen: &mut Vec<Claim>,
) -> bool {
    let Some(need) = needs.get(chosen.len()) else { return true };
    need.options.iter().any(|&claim| {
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
