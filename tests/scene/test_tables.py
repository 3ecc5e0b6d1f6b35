"""Waveforms and element tables as people save them: the result of the clean file, or a refusal."""

import numpy as np
import pytest

from tests.scene.harness import domain

WAVE = np.round(np.sin(0.8 * np.arange(24)) * np.sin(np.pi * np.arange(24) / 23), 4)
SMALL = {"domain": domain((0, 4), (-3, 3), pml=4), "time": {"duration": "6 us"}}


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


def columns(*values, between=","):
    return lines(*(between.join(map(str, row)) for row in zip(*values, strict=True)))


def waveform_scene(scenes, text, count, rate="4 MHz"):
    scenes.write("wave.csv", text)
    row = {"type": "linear_array", "count": count, "pitch": "1 mm", "element": "point", "pressure": 1}
    return SMALL | {
        "drive": {"file": "wave.csv"} | ({"sample_rate": rate} if rate else {}),
        "transducers": [row],
    }


def field(scenes, scene):
    return scenes.run(scene, "--p_final")["p_final"]


STEPS = np.arange(24)
WAVEFORMS = {
    "numbered columns": ("0,1,2\n" + columns(WAVE, WAVE, WAVE), 3),
    "two numbered columns": ("0,1\n" + columns(WAVE, WAVE), 2),
    "one numbered column": ("0\n" + lines(*WAVE), 1),
    "numbered rows and columns": (",0,1\n" + columns(STEPS, WAVE, WAVE), 2),
    "numbered rows": (",p\n" + columns(STEPS, WAVE), 2),
    "times": ("time (us),pressure\n" + columns(STEPS / 4, WAVE), 2),
    "pandas": (",time,p\n" + columns(STEPS, STEPS / 4e6, WAVE), 2),
    "pandas, one element": (",time,p\n" + columns(STEPS, STEPS / 4e6, WAVE), 1),
    "pandas, twice": (",Unnamed: 0,t_us,p\n" + columns(STEPS, STEPS + 7, STEPS / 4, WAVE), 3),
    "pandas, every other row": (",time,0,1\n" + columns(2 * STEPS, STEPS / 4e6, WAVE, WAVE), 2),
    "pandas, one row": (f",{','.join(map(str, STEPS))}\n0,{','.join(map(str, WAVE))}", 2),
    "R": ('"","time","p"\n' + columns([f'"{n + 1}"' for n in STEPS], STEPS / 4e6, WAVE), 2),
    "R's table": ('"time" "p"\n' + columns([f'"{n + 1}"' for n in STEPS], STEPS / 4, WAVE, between=" "), 2),
    "row numbers last": ("time (us),p,sample\n" + columns(STEPS / 4, WAVE, STEPS + 1), 2),
    "untitled row numbers and times": (columns(STEPS, STEPS / 4e6, WAVE), 2),
    "times for each channel": ("t1,a (mV),t2,b (mV)\n" + columns(STEPS / 4, WAVE, STEPS / 4, WAVE), 2),
    "one unit in two spellings": ("a (Volts),b [v]\n" + columns(WAVE, WAVE), 2),
    "times in two units": ("time (s),time (us),p\n" + columns(STEPS / 4e6, STEPS / 4, WAVE), 2),
    "samples titled like row numbers": ("I,sample\n" + columns(WAVE, WAVE), 2),
    "samples without a unit": ("p,time\n,us\n" + columns(WAVE, STEPS / 4), 2),
    "times last": ("Scope 2\nCh1;Time\nV;ns\n" + columns(WAVE, STEPS * 250 - 500, between=";"), 2),
    "untitled times": (columns(STEPS / 4e6, WAVE), 2),
    "decimal commas": (lines(*(f"{value:.4f}".replace(".", ",") for value in WAVE)), 2),
    "spaces": ("# t p\n" + columns(STEPS / 4e6, WAVE, between=" "), 2),
    "numbers in a title": ("Scope v1.2\nPulse at 0.5 MHz\n" + lines(*WAVE), 1),
    "numbers in a header": ("Channel 1,y = 0.5 mm\n" + columns(WAVE, WAVE), 2),
    "one row": (",".join(map(str, WAVE)), 2),
    "double spaced": (lines(*WAVE).replace("\n", "\r\r\n"), 1),
}


@pytest.mark.parametrize("text, count", WAVEFORMS.values(), ids=WAVEFORMS)
def test_a_waveform_as_it_is_saved(scenes, text, count):
    got, want = (field(scenes, waveform_scene(scenes, each, count)) for each in (text, "p\n" + lines(*WAVE)))
    np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("wave", [1000 * (STEPS == 0), 4 * np.cos(0.8 * STEPS)], ids=["impulse", "cosine"])
def test_a_waveform_may_start_at_its_peak(scenes, wave):
    got, want = (
        field(scenes, waveform_scene(scenes, text, 1)) for text in (lines(*wave), columns(STEPS, wave))
    )
    np.testing.assert_array_equal(got, want)


def test_samples_that_only_rise_at_the_end_are_no_times(scenes):
    late = np.maximum(STEPS - 19, 0) / 4
    got, want = (
        field(scenes, waveform_scene(scenes, "a,b\n" + columns(WAVE, late) + end, 2)) for end in ("", "0,0\n")
    )
    np.testing.assert_allclose(got, want, atol=0.05 * abs(want).max())


@pytest.mark.parametrize(
    "text", ["t_us,p\n" + columns(STEPS / 4, WAVE), ",time,p\n" + columns(STEPS, STEPS / 4e6, WAVE)]
)
def test_times_give_the_sample_rate(scenes, text):
    got = field(scenes, waveform_scene(scenes, text, 1, rate=None))
    np.testing.assert_allclose(got, field(scenes, waveform_scene(scenes, "p\n" + lines(*WAVE), 1)), atol=1e-6)


@pytest.mark.parametrize(
    "text, message",
    [
        (lines("p", "NaN", *WAVE), 'wave.csv:2: column 1 is "NaN"'),
        (lines("p", "#DIV/0!", *WAVE), 'wave.csv:2: column 1 is "#DIV/0!"'),
        (lines('""', *WAVE), "wave.csv:1: a row among the samples is empty"),
        (lines("p", '""', *WAVE), "wave.csv:2: a row among the samples is empty"),
        (lines(*WAVE[:6], '""', *WAVE[7:]), "wave.csv:7: a row among the samples is empty"),
        (lines(*WAVE[:6], "", *WAVE[7:]), "wave.csv:7: a row among the samples is empty"),
        (lines(*WAVE[:6], "# 0.5", *WAVE[7:]), "wave.csv:7: a row among the samples is empty or a comment"),
        ("t (us),p\n" + columns(STEPS / 5, WAVE), "agree with the sample_rate"),
        (columns(STEPS / 5, WAVE), "rises by 0.2 in each row, as times would"),
        ("t (us),p\n" + columns(np.delete(np.arange(25), 12) / 4, WAVE), "do not rise in equal steps"),
        (columns(np.delete(np.arange(25), 12) / 4, WAVE), "do not rise in equal steps"),
        (columns(WAVE, STEPS[::-1] / 4), "column 2 seems to hold times or row numbers"),
        (",p\n" + columns(STEPS % 12, WAVE), "do not rise in equal steps"),
        (",p\n" + columns(STEPS * 200, WAVE), "column 1 rises by 200 in each row"),
        (columns(STEPS, STEPS / 5, WAVE), "column 2 rises by 0.2 in each row"),
        (",time\n" + columns(STEPS, STEPS / 4), "has only a column of times"),
        ("a (V),b (mV)\n" + columns(WAVE, 1000 * WAVE), "column 2 is in mV, and an earlier one in V"),
        ("t,a,b\nus,MPa,mPa\n" + columns(STEPS / 4, WAVE, WAVE), "expected all samples in one unit"),
        ("p,rate\n" + columns(WAVE, [4e6] * 24), "column 2 is 4e+06 in every row"),
        (lines("1,5", "3,25", "-2,75", "1,125", "2,5"), "or one with decimal commas"),
        (lines("0,1", "0.5,0.3", "0.2,-0.4"), "samples or the numbers of the columns"),
        (lines("p", "about 0.1", *WAVE), "wave.csv:2: this row may be a title or a sample"),
        (lines("about 0.0000", *WAVE), "wave.csv:1: this row may be a title or a sample"),
        (lines("~0", *WAVE), "wave.csv:1: this row may be a title or a sample"),
        ("0 V,0 V\n" + columns(WAVE, WAVE), "wave.csv:1: this row may be a title or a sample"),
        ("a,b\n" + columns(WAVE, [""] * 24), "column 2 has a title but is empty"),
        (columns(WAVE, WAVE, WAVE), "has 3 columns"),
        ("ch10,ch2\n" + columns(WAVE, -WAVE), "the title of column 2 has a lower number"),
        (lines("time (us)", *STEPS / 4), "has only a column of times"),
        (lines(24, *WAVE), "the first value, 24, may be the number of samples"),
        (lines("p", 24, "4e6", *WAVE * 1e5), "may be the number of samples"),
        (lines("4e6", *WAVE * 1e7), "may be the sample rate"),
        (lines(4, *WAVE), "may be the sample rate"),
        (lines(2.5e-7, *WAVE), "may be the sample rate or its interval"),
        (lines(5000, *WAVE), "may be a part of the header"),
    ],
)
def test_a_waveform_that_could_be_misread(scenes, text, message):
    assert message in scenes.refusal(waveform_scene(scenes, text, 2))


def test_times_that_cannot_be_seconds_need_their_unit(scenes):
    scene = waveform_scene(scenes, "time,p\n" + columns(STEPS / 4, WAVE), 1, rate=None)
    assert "rise by 0.25 in each row, which would be in seconds" in scenes.refusal(scene)


def array_scene(scenes, text):
    scenes.write("array.csv", text)
    array = {"type": "array", "file": "array.csv", "element": "point", "pressure": 2}
    return SMALL | {"drive": {"frequency": "500 kHz", "cycles": 1}, "transducers": [array]}


@pytest.mark.parametrize(
    "text",
    [
        "x (mm),y (mm),element_phase (deg),Element amplitude,element_delay_us\n1,-1,0,0,0\n1,1,90,1,1.5\n",
        "Elem. No.,X pos [mm],pos_y_mm,phase in deg,delay/us,enabled\n1,1,-1,0,0,no\n2,1,1,90,1.5,TRUE\n",
        "# x, y\nx_mm,y_mm,phase_deg,delay_us,active,notes\n1,-1,0,0,0,2nd\n# 2,0,0,0,1\n1,1,90,1.5,1\n",
        "# x (mm) y (mm) phase (deg) delay (us) amplitude\n1 -1  0 0 0\n1  1 90 1.5 1\n",
        '"x\r\n(mm)",y_mm,phase_deg,delay_us,active,note\n'
        '1,-1,0,0,0,"old,\n""2"" is new"\n1,1,90,1.5,1,"3;\n4"\n',
        'A 2" probe\nx_mm,y_mm,phase_deg,delay_us,active,note\n1,-1,0,0,0,"\n1,1,90,1.5,1,"\n',
        "x,y,amplitude,phase,delay\nmm,mm,a.u.,deg,us\n1,-1,0,0,0\n1,1,1,90,1.5\n",
        ",Unnamed: 0.1,Unnamed: 0,x_mm,y_mm,phase_deg,delay_us,enabled\n"
        "0,0,0,1,-1,0,0,False\n1,1,1,1,1,90,1.5,True\n",
        '"","x..mm.","y..mm.","phase..deg.","delay..us.","enabled"\n"1",1,-1,0,0,FALSE\n"2",1,1,90,1.5,TRUE\n',
        "x_mm,y_mm,phase_deg,delay_us,active,status,pin,cable name,description\n"
        "1,-1,0,0,0,ok,J1-7,red,\n1,1,90,1.5,1,OK,J2-1,blue,new\n",
    ],
    ids=["prefixes", "switch", "comments", "spaces", "breaks", "quotes", "units", "pandas", "R", "text"],
)
def test_an_element_table_as_it_is_saved(scenes, text):
    output = scenes.run(array_scene(scenes, text))
    got = [output[f"element_{name}"] for name in ("x", "y", "pressure", "phase", "delay")]
    np.testing.assert_allclose(
        got, [[1e-3, 1e-3], [-1e-3, 1e-3], [0, 2], [0, np.pi / 2], [0, 1.5e-6]], rtol=1e-6
    )


@pytest.mark.parametrize(
    "title, cells, message",
    [
        ("element_width", (1, 2), 'column 3, "element_width", holds a number'),
        ("number of cycles", (1, 2), "holds a number"),
        ("", (0.5, 1), "there are 3 columns; expected 2"),
        ("gain", ("\u22121", "\u22122"), "holds a number"),
        ("broken", ("", "yes"), "may be meant to change the element"),
        ("broken", ("", "x"), "may be meant to change the element"),
        ("status", ("ok", "dead"), "may be meant to change the element"),
        ("status", ("OK", "FAIL"), 'array.csv:3: column 3, "status", is "FAIL"'),
        ("polarity", ("+", "-"), "may be meant to change the element"),
        ("polarity", ("-", "-"), "may be meant to change the element"),
        ("use", ("x", ""), "may be meant to change the element"),
        ("use (yes/no)", ("ja", "nein"), "may be meant to change the element"),
        ("channel", ("ch1", "NC"), "may be meant to change the element"),
        ("gain", ("x1", "x2"), "may be meant to change the element"),
        ("unit", ("mm", "mm"), "may be meant to change the element"),
        ("0", (0.5, 1), "holds a number"),
        ("amplitude", (0, -6), "amplitudes such as -6 and none above 0, as if they were in dB"),
        ("amplitude", (-0.5, -1), "as if they were in dB"),
        ("amplitude", (0, 0), "as if they were in dB"),
        ("weight", ("(0.5+0.5j)", "(1+0j)"), "holds a number"),
        ("enabled", ("yes", "maybe"), 'array.csv:3: enabled is "maybe"'),
        ("phase", (0, 180), 'expected the title "phase (deg)"'),
        ("phase", (90.5, 270.25), 'expected the title "phase (deg)"'),
        ("phase", (22.5, 22.5), 'expected the title "phase (deg)"'),
        ("phase", np.degrees([0.5, 1.5]), 'expected the title "phase (deg)"'),
        ("delay", (0, 1.5), "which would be in seconds"),
    ],
)
def test_a_column_that_could_be_misread(scenes, title, cells, message):
    text = f"x_mm,y_mm,{title}\n" + columns((1, 1), (-1, 1), cells)
    assert message in scenes.refusal(array_scene(scenes, text))


@pytest.mark.parametrize("amplitudes", [(-1, -1), (0, -1), (0.5, -6)])
def test_negative_amplitudes_invert(scenes, amplitudes):
    output = scenes.run(array_scene(scenes, "x_mm,y_mm,amplitude\n" + columns((1, 1), (-1, 1), amplitudes)))
    np.testing.assert_allclose(output["element_pressure"], 2 * np.array(amplitudes))


@pytest.mark.parametrize("decimals", [2, 12])
def test_bare_phases_that_follow_from_distances_are_radians(scenes, decimals):
    phases = np.round(2 * np.pi / 3 * np.hypot(40, [19, 21]), decimals)
    output = scenes.run(array_scene(scenes, "x_mm,y_mm,phase\n" + columns((1, 1), (-1, 1), phases)))
    np.testing.assert_allclose(np.exp(1j * output["element_phase"]), np.exp(1j * phases), atol=1e-5)


@pytest.mark.parametrize("unit", ["dB", "%", "kPa"])
def test_a_row_of_units_cannot_give_the_amplitude_one(scenes, unit):
    text = f"x,y,amplitude\nmm,mm,{unit}\n1,-1,3\n"
    assert f'"{unit}" is no unit of amplitude' in scenes.refusal(array_scene(scenes, text))


def test_a_row_that_may_be_switched_off(scenes):
    text = "id,x_mm,y_mm\nA1,1,-1\n#A2,1,0\nA3,1,1\n"
    assert "array.csv:3: this row may be a comment" in scenes.refusal(array_scene(scenes, text))


def test_an_element_above_the_header(scenes):
    text = "A1,1,-1\nid,x_mm,y_mm\nK1,1,1\n"
    assert "array.csv:1: this row of numbers is above the header" in scenes.refusal(array_scene(scenes, text))
