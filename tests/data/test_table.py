import numpy as np
import pytest

from jaxfoil.data.support import supported_space
from jaxfoil.data.table import PAPER_INPUTS, DataSettings, Table, read_table
from jaxfoil.data.writing import as_csv
from jaxfoil.design.space import paper_space
from jaxfoil.limits import InputError

HEADER = "pivot,thickness,camber_position,camber,power_w,efficiency"
ROWS = [f"{4 * k},12,4,2,{200.5 - k},0.{3001 + k}" for k in range(12)]
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "table.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(DataSettings(str(path), PAPER_INPUTS, ("power_w",), ("efficiency",)))

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").upper(),
        "Tank runs, 2027\n\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace(",", " , "),
        "\n".join(",".join(["x", *line.split(",")[::-1]]) for line in CLEAN.split()),
    ],
)
def test_ways_of_saving_give_the_same_table(read, text):
    table = read(text)
    assert table.designs.tolist() == [[4 * k, 12, 4, 2] for k in range(12)]
    assert table.outputs["power_w"].tolist() == [200.5 - k for k in range(12)]
    assert table.outputs["efficiency"].tolist() == [(3001 + k) / 1e4 for k in range(12)]
    assert not table.left_out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("power_w", "watts"), "no column power_w"),
        (CLEAN.replace("efficiency", "efficiency,Pivot"), "pivot twice"),
        (CLEAN.replace("198.5", "lots"), "line 4: power_w is 'lots'"),
        (CLEAN.replace("0.3002", "30.02"), "line 3: efficiency is 30.02"),
        (CLEAN.replace(".", ","), "line 2 has 8 cells"),
        (CLEAN.replace("200.5", '"1,200"'), "decimals or thousands"),
        ("\n".join([HEADER, *ROWS[:3] * 5]), "3 usable designs"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("", "no column"),
    ],
)
def test_bad_table_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_failed_and_impossible_rows_are_left_out_and_listed(read):
    bad = ["1,12,4,2,1,0.9,diverged", "2,12,4,2,,", "3,12,4,2,nan,0.3", "5,12,0,2,100,0.3"]
    table = read("\n".join([f"{HEADER},status", *bad, *ROWS]))
    assert list(table.left_out) == [2, 3, 4, 5]
    assert table.inputs["pivot"].tolist() == [4 * k for k in range(12)]


def test_position_means_nothing_without_camber(read):
    assert not read(CLEAN.replace(",4,2,", ",4,0,")).inputs["camber_position"].any()


def table_of(designs, names=PAPER_INPUTS):
    return Table(dict(zip(names, designs.T, strict=True)), {}, {})


def test_the_papers_designs_get_the_papers_lattice():
    space = supported_space(table_of(paper_space(pivot_step=2).lattice().values), True)
    lattice = space.lattice()
    np.testing.assert_array_equal(lattice.values, paper_space().lattice().values)
    (row,) = np.flatnonzero((lattice.values == [49.8, 18, 4, 4]).all(axis=1))
    np.testing.assert_allclose(lattice.state[row], [0.996, 0.8, 1, 1])


def test_lattice_stays_where_the_table_has_data():
    designs = paper_space(pivot_step=2).lattice().values
    pivot, thickness, _, camber = designs.T
    kept = designs[(pivot >= 10) & (pivot <= 30) & ((thickness < 24) | (camber < 4))]
    values = supported_space(table_of(kept), True).lattice().values
    assert (values[:, 0].min(), values[:, 0].max(), len(values)) == (10, 30, 201 * 23)


@pytest.mark.parametrize("count", [1, 2, 3, 5, 8])
def test_continuous_inputs_fit_the_search_and_span_the_table(count):
    designs = np.random.default_rng(0).uniform(-1e-3, 1e4, (60, count))
    values = supported_space(table_of(designs, "abcdefgh"[:count]), False).lattice().values
    assert 500 < len(values) <= 100_000
    np.testing.assert_allclose(values.min(axis=0), designs.min(axis=0))
    np.testing.assert_allclose(values.max(axis=0), designs.max(axis=0))


def test_written_numbers_are_exact_and_names_stay_text():
    text = as_csv({"=A1": np.array([0.1 + 0.2, -1.0]), "b": [None, "ok"]}).decode()
    assert text == "'=A1,b\n0.30000000000000004,\n-1.0,ok\n"


def test_a_family_is_searched_only_near_its_own_rows():
    designs = paper_space(pivot_step=2).lattice().values
    kept = designs[(designs[:, 1] > 6) | (abs(designs[:, 0] - 24) <= 4)]
    values = supported_space(table_of(kept), True).lattice().values
    thin, others = values[values[:, 1] == 6, 0], values[values[:, 1] > 6, 0]
    assert (thin.min(), thin.max(), others.min(), others.max()) == (15, 33, 0, 50)


def test_continuous_camber_gives_only_naca_sections():
    designs = np.random.default_rng(0).uniform([0, 6, 3, 1], [50, 24, 6, 4], (200, 4))
    designs[:40, 2:] = 0
    _, _, position, camber = supported_space(table_of(designs), True).lattice().values.T
    assert (camber == 0).any()
    assert np.where(camber == 0, position == 0, (position >= 3) & (camber >= 1)).all()


def test_narrow_range_of_pivots_is_resolved():
    designs = np.array([[pivot, 12, 0, 0] for pivot in np.linspace(0.2, 0.5, 16)])
    assert len(supported_space(table_of(designs), True).lattice().values) == 501


def test_the_papers_columns_are_known_in_any_case():
    assert DataSettings(None, PAPER_INPUTS, ("Power_W",), ("EFFICIENCY",)).is_paper_problem
