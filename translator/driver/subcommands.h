// The subcommands of cl2cm-compiler. Each takes the words from its own name on, and returns the exit status.
// They run on a large stack; main.cpp holds their table and reports what they throw.
#pragma once

namespace cl2cm::driver {

int serve(int argc, char** argv);
int translate(int argc, char** argv);
int compile(int argc, char** argv);
int answerSurvey(int argc, char** argv);
int inspect(int argc, char** argv);

}  // namespace cl2cm::driver
