"""The names of the sets in the UCR and UEA archives, their records and their other spellings."""

from collections.abc import Iterable
from difflib import get_close_matches

# After each name, the number of its record at https://zenodo.org/communities/tsml.
_UCR_IN_PAPER = """
    Adiac:11179788 Beef:11185190 CBF:11186181 ChlorineConcentration:11186229 CinCECGTorso:11186247
    Coffee:11186266 CricketX:11186304 CricketY:11186320 CricketZ:11186333
    DiatomSizeReduction:11186365 ECG200:11186675 ECGFiveDays:11186702 FaceAll:11191011
    FaceFour:11191042 FacesUCR:11191065 FiftyWords:11191097 Fish:11191141 GunPoint:11191244
    Haptics:11197538 InlineSkate:11197575 ItalyPowerDemand:11197656 Lightning2:11197697
    Lightning7:11197706 Mallat:11197731 MedicalImages:11197752 MoteStrain:11197817
    NonInvasiveFetalECGThorax1:11197821 NonInvasiveFetalECGThorax2:11197831 OliveOil:11197843
    OSULeaf:11197848 SonyAIBORobotSurface1:11198277 SonyAIBORobotSurface2:11198290
    SwedishLeaf:11198315 Symbols:11198322 SyntheticControl:11198330 Trace:11198344
    TwoLeadECG:11198352 TwoPatterns:11198356 UWaveGestureLibraryX:11198374
    UWaveGestureLibraryY:11198382 UWaveGestureLibraryZ:11198384 Wafer:11198387 WordSynonyms:11198396
    Yoga:11198408
"""
_UCR_OTHERS = """
    ACSF1:11184893 AllGestureWiimoteX:11185036 AllGestureWiimoteY:11185107
    AllGestureWiimoteZ:11185136 ArrowHead:11185163 BeetleFly:11185218 BirdChicken:11185259
    BME:11185291 Car:11185322 Chinatown:11186207 Computers:11186293 Crop:11186344
    DistalPhalanxOutlineAgeGroup:11186386 DistalPhalanxOutlineCorrect:11186597
    DistalPhalanxTW:11186610 DodgerLoopDay:11186618 DodgerLoopGame:11186628
    DodgerLoopWeekend:11186647 Earthquakes:11186659 ECG5000:11186692 ElectricDevices:11190880
    EOGHorizontalSignal:11190930 EOGVerticalSignal:11190951 EthanolLevel:11190985 FordA:11191164
    FordB:11191172 FreezerRegularTrain:11191184 FreezerSmallTrain:11191211 Fungi:11191230
    GestureMidAirD1:11197478 GestureMidAirD2:11197490 GestureMidAirD3:11197504
    GesturePebbleZ1:11197515 GesturePebbleZ2:11197520 GunPointAgeSpan:11194425
    GunPointMaleVersusFemale:11194429 GunPointOldVersusYoung:11194437 Ham:11197526
    HandOutlines:11197528 Herring:11197540 HouseTwenty:11197555 InsectEPGRegularTrain:11197587
    InsectEPGSmallTrain:11197608 InsectWingbeatSound:11197635 LargeKitchenAppliances:11197689
    Meat:11197742 MelbournePedestrian:11197762 MiddlePhalanxOutlineAgeGroup:11197771
    MiddlePhalanxOutlineCorrect:11197782 MiddlePhalanxTW:11197799 MixedShapesRegularTrain:11197803
    MixedShapesSmallTrain:11197811 PhalangesOutlinesCorrect:11197875 Phoneme:11197891
    PickupGestureWiimoteZ:11197898 PigAirwayPressure:11197911 PigArtPressure:11197920
    PigCVP:11197924 PLAID:11197936 Plane:11197940 PowerCons:11197948
    ProximalPhalanxOutlineAgeGroup:11197960 ProximalPhalanxOutlineCorrect:11197968
    ProximalPhalanxTW:11197973 RefrigerationDevices:11197996 Rock:11198001 ScreenType:11198182
    SemgHandGenderCh2:11198193 SemgHandMovementCh2:11198197 SemgHandSubjectCh2:11198203
    ShakeGestureWiimoteZ:11198219 ShapeletSim:11198235 ShapesAll:11198237
    SmallKitchenAppliances:11198251 SmoothSubspace:11198271 StarLightCurves:11198308
    Strawberry:11198313 ToeSegmentation1:11198338 ToeSegmentation2:11198342 UMD:11198362
    UWaveGestureLibraryAll:11198366 Wine:11198391 Worms:11198402 WormsTwoClass:11198406
"""
_UEA = """
    ArticularyWordRecognition:11204924 AtrialFibrillation:11206175 BasicMotions:11206179
    CharacterTrajectories:18723007 Cricket:11206185 DuckDuckGeese:11206189 EigenWorms:11206196
    Epilepsy:11206204 ERing:11206210 EthanolConcentration:11206212 FaceDetection:11206216
    FingerMovements:11206220 HandMovementDirection:11206224 Handwriting:11206227 Heartbeat:11206229
    InsectWingbeat:21871184 JapaneseVowels:18735628 Libras:11206239 LSST:11206243
    MotorImagery:11206246 NATOPS:11206248 PEMS-SF:11206252 PenDigits:11206259
    PhonemeSpectra:11206261 RacketSports:11206263 SelfRegulationSCP1:11206265
    SelfRegulationSCP2:11206269 SpokenArabicDigits:18734026 StandWalkJump:11206278
    UWaveGestureLibrary:11206282
"""

PAPER_SETS = tuple(entry.partition(":")[0] for entry in _UCR_IN_PAPER.split())
"""The 44 sets of the paper's Table 3, under today's names."""

ARCHIVE_SETS = dict(entry.split(":") for entry in (_UCR_IN_PAPER + _UCR_OTHERS + _UEA).split())
"""The record of each of the 128 UCR and 30 UEA sets of 2018: all that can be downloaded."""

SUFFIXES = (".ts", ".tsv", ".csv", ".npz", ".arff", "", ".txt")
"""Those of a set's files, best first. A .txt may be notes."""

# Names such as Gun_Point and FISH need no entry, since case and underscores do not count.
_OLD_NAMES = {
    "50words": "FiftyWords",
    "Lighting2": "Lightning2",
    "Lighting7": "Lightning7",
    "NonInvasiveFatalECG_Thorax1": "NonInvasiveFetalECGThorax1",
    "NonInvasiveFatalECG_Thorax2": "NonInvasiveFetalECGThorax2",
    "SonyAIBORobotSurface": "SonyAIBORobotSurface1",
    "SonyAIBORobotSurfaceII": "SonyAIBORobotSurface2",
    "WordsSynonyms": "WordSynonyms",
    # As the archive's site has spelled them.
    "AtrialFibrilation": "AtrialFibrillation",
    "MixedShapes": "MixedShapesRegularTrain",
    # Table 3's abbreviations.
    "Chlorine": "ChlorineConcentration",
    "CinC_ECG": "CinCECGTorso",
    "Diatom": "DiatomSizeReduction",
    "ItalyPower": "ItalyPowerDemand",
    "Sony": "SonyAIBORobotSurface1",
    "SonyII": "SonyAIBORobotSurface2",
    "Thorax1": "NonInvasiveFetalECGThorax1",
    "Thorax2": "NonInvasiveFetalECGThorax2",
    "uWave_X": "UWaveGestureLibraryX",
    "uWave_Y": "UWaveGestureLibraryY",
    "uWave_Z": "UWaveGestureLibraryZ",
}


def canonical_name(name: str, others: Iterable[str] = ()) -> str:
    """Today's name of an archive set, or of one of ``others``. An unknown name comes back as is.

    >>> [canonical_name(name) for name in ("50words", "gun_point", "MySignals")]
    ['FiftyWords', 'GunPoint', 'MySignals']
    """
    return _spellings(others).get(_fold(name), name)


def closest_name(name: str, others: Iterable[str] = ()) -> str | None:
    """The archive set, or the one of ``others``, that a mistyped name most likely meant."""
    spellings = _spellings(others)
    matches = get_close_matches(_fold(name), spellings, n=1, cutoff=0.7)
    return spellings[matches[0]] if matches else None


def _spellings(others: Iterable[str]) -> dict[str, str]:
    names = {name: name for name in (*others, *ARCHIVE_SETS)} | _OLD_NAMES
    return {_fold(spelling): name for spelling, name in names.items()}


def _fold(name: str) -> str:
    return name.casefold().replace("_", "")
