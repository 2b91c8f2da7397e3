# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/tools/doctor/doctor.int.test.ts
line: 51
title: all that blocks a lane is told at once, and no script is run
sourceHash: e02be0081e961b5b32a93b2d29cb3c411d4b3ba14c1f4c7ebbd3ad1ade3221ab

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The exact set of six problems, their fixes, the exit code, and that a prepack script left no file.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A doctor that stops at the first problem, or packs for real.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It runs with its own HOME and temporary folders, and the helper requires that nothing is left.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
