"""The groups in which the start page shows the questions."""

from enum import Enum


class Topic(Enum):
    """What she has, in the order of the page. The value is the heading."""

    ONE_GROUP = "One group"
    TWO_GROUPS = "Two groups to compare"
    MANY = "Many groups or factors"
    PUBLISHED = "Published results"
    PATIENT = "The next patient"
