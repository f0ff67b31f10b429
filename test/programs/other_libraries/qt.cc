#include <QByteArray>
#include <QMap>
#include <QString>
#include <QStringList>
#include <QVector>

struct Wide {
  long a, b;
};

template <typename T>
void see(const T& value) {
  (void)value;
}

int main() {
  see(QString::fromUtf8("grüß"));
  see(QString());
  see(QByteArray("a\0b", 3));
  see(QStringView(u"window pane").left(6));
  see(QVector<double>{1.5, 2.5});
  QList<int> numbers = {1, 2, 3};
  numbers.removeFirst();
  see(numbers);
  see(QList<Wide>{{4, 5}});
  see(QStringList{"x", "y"});
  see(QMap<QString, int>{{"b", 2}, {"a", 1}, {"c", 3}});
  see(QMap<QString, int>());
}
