"""For colcon."""

from glob import glob
from pathlib import Path
from xml.etree import ElementTree

from setuptools import setup

setup(
    name="cstereo_ros",
    version=ElementTree.parse(Path(__file__).with_name("package.xml")).findtext("version", ""),
    license="MIT",
    packages=["cstereo_ros"],
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/cstereo_ros"]),
        ("share/cstereo_ros", ["package.xml"]),
        *(
            (f"share/cstereo_ros/{name}", glob(f"{name}/*.*"))
            for name in ["launch", "nav2", "rviz"]
        ),
    ],
    entry_points={"console_scripts": ["cstereo_ros = cstereo_ros.node:main"]},
)
