//! What the name of a function or method suggests about its effects, where its code is not in any cell.

/// Methods that change their object, whatever is done with the result.
const CHANGING: &str = "fit_predict fit_transform partial_fit pop popitem popleft setdefault";
/// Methods that change their object when the call is a statement. If the result is used, it is another method of the
/// same name that returns a new object, such as `sort` in Polars.
const CHANGING_AS_STATEMENT: &str = "add add_edge add_edges_from add_node add_nodes_from append appendleft clear \
    difference_update discard extend extendleft fill fit insert intersection_update \
    load_state_dict put remove resize reverse rotate set_params sort update";
/// The first words of methods that change their object and may return something too.
const CHANGING_VERBS: &str = "add append clear compile create delete disable enable execute executemany executescript fit \
    insert load push register remove reset run send set step train update";
/// The first words of functions and methods that leave their object and their arguments as they are.
const READING_VERBS: &str = "as assert calc calculate cat check compute count describe display draw dump export find \
    format get has head help info is len list log message plot pprint predict print query repr \
    save savefig savetxt savez score show str summarise summarize summary tail to type view \
    warning write";
/// Other functions and methods that change nothing, most of them for tables and arrays.
const READING: &str = "abs add_prefix add_suffix agg all any apply argmax argmin assign astype bar barplot boxplot \
    copy corr cov cumsum dim dir drop drop_duplicates dropna duplicated fillna filter glimpse \
    groupby hist idxmax idxmin imshow index isin isna isnull items join keys lines lower map max \
    mean median melt memory_usage merge min most_common nlargest notna notnull nsmallest nunique \
    pivot pivot_table points quantile rename replace reset_index reshape round sample saveRDS \
    scatter select select_dtypes set_index sort_index sort_values sorted split std stopifnot \
    strip sum table tolist transform transpose unique upper value_counts values var writeLines";
/// The first words of a library's functions that change how it behaves from then on.
const SETTING_VERBS: &str = "add basicConfig config configure disable enable init install register reload reset set setup \
    update use";
/// Methods that return their object, a view of it or a part of it.
const RETURNING_PART: &str = "gca get get_axes get_figure items ravel reshape setdefault squeeze swapaxes \
    transpose values view";
/// Functions that return their argument, or its items, without a copy.
const RETURNING_ARGUMENT: &str = "asanyarray asarray enumerate from_numpy getattr memoryview reversed zip";

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

fn first_word(name: &str) -> &str {
    name.split(['_', '.']).next().unwrap_or(name)
}

pub fn surely_changes(method: &str, is_discarded: bool) -> bool {
    lists(CHANGING, method) || (is_discarded && lists(CHANGING_AS_STATEMENT, method))
}

/// Whether a call probably changes its object. A call whose result is neither used nor shown has no other purpose.
pub fn changes(method: &str, is_discarded: bool, is_shown: bool) -> bool {
    if surely_changes(method, is_discarded && !is_shown) {
        return true;
    }
    if only_reads(method) {
        return false;
    }
    if is_discarded {
        return !is_shown || lists(CHANGING_VERBS, first_word(method));
    }
    method == "fit" || method.starts_with("add_") || method.starts_with("create_")
}

pub fn only_reads(function: &str) -> bool {
    lists(READING, function) || lists(READING_VERBS, first_word(function))
}

pub fn configures(function: &str) -> bool {
    lists(SETTING_VERBS, first_word(function)) || matches!(function, "append" | "insert")
}

pub(super) fn returns_part(method: &str) -> bool {
    lists(RETURNING_PART, method)
        || method.starts_with("create_")
        || (method.starts_with("add_") && !only_reads(method))
}

pub(super) fn returns_argument(function: &str) -> bool {
    lists(RETURNING_ARGUMENT, function)
}

/// A class keeps what it is given, but a table copies it.
pub(super) fn holds_arguments(function: &str) -> bool {
    let is_class = function.starts_with(char::is_uppercase) && !matches!(function, "DataFrame" | "Series" | "Counter");
    is_class || matches!(function, "dict" | "partial" | "make_pipeline")
}

pub(super) fn stores_arguments(method: &str) -> bool {
    matches!(method, "add" | "append" | "appendleft" | "insert" | "setdefault")
}
